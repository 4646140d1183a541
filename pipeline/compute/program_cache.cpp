#include "pipeline/compute/program_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

#include "pipeline/compute/cache_folder.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;

constexpr const char* build_options = "-w -cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only -cl-denorms-are-zero";
constexpr size_t programs_in_memory = 64;

std::string digest(std::string_view text) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(text));
}

// A file holds the whole key, a digest of the binary, and the binary. Drivers crash on damaged binaries.

std::optional<std::string> read_binary(const fs::path& path, const std::string& key) {
    std::ostringstream stream;
    stream << std::ifstream(path, std::ios::binary).rdbuf();
    const std::string content = std::move(stream).str();
    const size_t start = key.size() + digest("").size();
    if (content.size() <= start || !content.starts_with(key + digest(std::string_view(content).substr(start)))) {
        return std::nullopt;
    }
    return content.substr(start);
}

/// A cache that cannot be written costs time only.
void write_binary(const fs::path& path, const std::string& key, const std::string& binary) {
    const fs::path draft = fmt::format("{}.{}", path.string(), gettid());
    std::error_code ignored;
    if (std::ofstream(draft, std::ios::binary) << key << digest(binary) << binary << std::flush) {
        fs::rename(draft, path, ignored);
    }
    fs::remove(draft, ignored);
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, cl::Device device)
    : context_(std::move(context)),
      device_(std::move(device)),
      identity_(fmt::format("{}\n{}\n{}\n{}\n",
                            cl::Platform(device_.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_VERSION>(),
                            device_.getInfo<CL_DEVICE_NAME>(), device_.getInfo<CL_DRIVER_VERSION>(), build_options)) {}

cl::Program ProgramCache::get(const std::string& source) {
    const auto same_source = [&](const auto& entry) { return entry.first == source; };
    std::unique_lock lock(mutex_);
    if (const auto found = std::ranges::find_if(recent_, same_source); found != recent_.end()) {
        recent_.splice(recent_.begin(), recent_, found);
    } else {
        // Whoever asks first builds it, outside the lock; others who want the same program wait for that.
        recent_.emplace_front(source,
                              std::async(std::launch::deferred, [this, source] { return load_or_compile(source); }));
        recent_.resize(std::min(recent_.size(), programs_in_memory));
    }
    const std::shared_future<cl::Program> program = recent_.front().second;
    lock.unlock();
    try {
        return program.get();
    } catch (...) {
        lock.lock();
        recent_.remove_if(same_source);
        throw;
    }
}

cl::Program ProgramCache::load_or_compile(const std::string& source) {
    const std::string key = identity_ + source;
    const fs::path path = cache_folder() / (digest(key) + ".program");
    if (helper_ && !read_binary(path, key)) {
        helper_(source);
    }
    if (const auto binary = read_binary(path, key)) {
        try {
            return from_binary(*binary);
        } catch (const cl::Error&) {
            // The driver has refused it, so it is built again.
        }
    }
    const std::string binary = compile(source);
    write_binary(path, key, binary);
    return from_binary(binary);
}

cl::Program ProgramCache::from_binary(std::string_view binary) const {
    cl::Program program(context_, {device_}, {{binary.begin(), binary.end()}});
    program.build(build_options);
    return program;
}

std::string ProgramCache::compile(const std::string& source) const {
    const cl::Program program(context_, source);
    try {
        // PoCL's Clang would count its errors aloud. PoCL passes on what follows a definition after a tab.
        const bool is_pocl = identity_.find("PoCL") != std::string::npos;
        program.build((std::string(build_options) + (is_pocl ? " -DQUIET\t-fno-caret-diagnostics" : "")).c_str());
    } catch (const cl::BuildError&) {
        const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);

        const size_t start = log.find("error") == std::string::npos ? 0 : log.rfind('\n', log.find("error")) + 1;
        constexpr size_t longest = 500;
        throw CompileError(log.substr(start, std::min(longest, log.find('\n', start) - start)));
    }
    const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return {binary.begin(), binary.end()};
}

}  // namespace vidweir
