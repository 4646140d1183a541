#include "pipeline/compute/program_cache.hpp"

#include <algorithm>
#include <optional>
#include <random>

#include "pipeline/compute/cache_folder.hpp"
#include "pipeline/compute/program_files.hpp"

namespace vidweir {
namespace {

constexpr const char* build_options = "-w -cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only -cl-denorms-are-zero";
constexpr size_t programs_in_memory = 64;

/// False if it is the source that is at fault. The wrapper's own call hides the status when it cannot get a log.
bool build(const cl::Program& program, const std::string& options) {
    const cl_int status = clBuildProgram(program(), 0, nullptr, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS && status != CL_BUILD_PROGRAM_FAILURE) {
        throw cl::Error(status, "clBuildProgram");
    }
    return status == CL_SUCCESS;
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
    // The cache may be deleted at any time, and PoCL counts on its folder.
    std::error_code ignored;
    std::filesystem::create_directories(cache_folder() / "pocl", ignored);
    if (helper_ && !read_program(key)) {
        helper_(source);
    }
    if (const auto binary = read_program(key)) {
        try {
            discard_damaged_unpacking(*binary);
            return from_binary(*binary);
        } catch (const cl::Error&) {
            // The driver has refused it, so it is built again.
        }
    }
    const std::string binary = compile(source);
    write_program(key, binary);
    return from_binary(binary);
}

cl::Program ProgramCache::from_binary(std::string_view binary) const {
    cl::Program program(context_, {device_}, {{binary.begin(), binary.end()}});
    if (!build(program, build_options)) {
        throw cl::Error(CL_INVALID_BINARY, "clBuildProgram");
    }
    return program;
}

std::string ProgramCache::compile(const std::string& source) const {
    const cl::Program program(context_, source);
    std::string options = build_options;
    if (identity_.contains("PoCL")) {
        // A new name each time keeps PoCL from its own cache, which it does not check. Its Clang would count errors
        // aloud, and is given what follows a definition after a tab.
        options += fmt::format(" -DBUILD_{:x}\t-fno-caret-diagnostics", std::random_device()());
    }
    if (!build(program, options)) {
        const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
        const size_t start = log.contains("error") ? log.rfind('\n', log.find("error")) + 1 : 0;
        constexpr size_t longest = 500;
        throw CompileError(log.substr(start, std::min(longest, log.find('\n', start) - start)));
    }
    const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return {binary.begin(), binary.end()};
}

}  // namespace vidweir
