#include "pipeline/compute/program_files.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <random>
#include <regex>
#include <sstream>

#include "pipeline/compute/cache_folder.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view text) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(text));
}

fs::path path_for(const std::string& key) {
    return cache_folder() / (digest(key) + ".program");
}

std::string bytes_in(const fs::path& path) {
    std::ostringstream stream;
    stream << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(stream).str();
}

/// A binary has each file after its length.
template <class Length>
bool holds_file(const std::string& binary, const std::string& content) {
    const auto length = static_cast<Length>(content.size());
    const std::string entry = std::string(reinterpret_cast<const char*>(&length), sizeof length) + content;
    return !content.empty() && memmem(binary.data(), binary.size(), entry.data(), entry.size()) != nullptr;
}

}  // namespace

// A file holds the whole key, a digest of the binary, and the binary.

std::optional<std::string> read_program(const std::string& key) {
    const std::string content = bytes_in(path_for(key));
    const size_t start = key.size() + digest("").size();
    if (content.size() <= start || !content.starts_with(key + digest(std::string_view(content).substr(start)))) {
        return std::nullopt;
    }
    mark_as_used(path_for(key));
    return content.substr(start);
}

void write_program(const std::string& key, const std::string& binary) {
    // Not by the process's number, which is the same in every container.
    const fs::path draft = fmt::format("{}.{:x}", path_for(key).string(), std::random_device()());
    std::error_code ignored;
    if (std::ofstream(draft, std::ios::binary) << key << digest(binary) << binary << std::flush) {
        fs::rename(draft, path_for(key), ignored);
    }
    fs::remove(draft, ignored);
    trim_cache();
}

void discard_damaged_unpacking(const std::string& binary) {
    static const std::regex folder_name("[A-P]{2}/[A-P]{30,40}");
    constexpr size_t header_bytes = 128;
    const std::string header = binary.substr(0, header_bytes);
    const char* cache = std::getenv("POCL_CACHE_DIR");
    std::smatch name;
    if (cache == nullptr || !header.starts_with("poclbin") || !std::regex_search(header, name, folder_name)) {
        return;
    }
    const fs::path folder = fs::path(cache) / name.str();
    mark_as_used(folder);
    std::error_code failure;
    for (fs::recursive_directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
        const fs::path& path = entry->path();
        if (path.extension() == ".so" || path.filename() == "program.bc") {
            if (const std::string content = bytes_in(path);
                !holds_file<uint32_t>(binary, content) && !holds_file<uint64_t>(binary, content)) {
                fs::remove(path, failure);
            }
        }
    }
}

}  // namespace vidweir
