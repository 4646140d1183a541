#include "pipeline/compute/cache_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <regex>
#include <vector>

#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;

bool make_writable(const fs::path& folder) {
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

/// The cache holds machine code, so a folder that another user could have planted will not do.
bool make_private(const fs::path& folder) {
    mkdir(folder.c_str(), S_IRWXU);
    struct stat status{};
    return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && access(folder.c_str(), W_OK) == 0;
}

fs::path choose_folder() {
    for (const auto& [variable, below] :
         {std::pair{"VIDWEIR_CACHE", ""}, {"XDG_CACHE_HOME", "vidweir"}, {"HOME", ".cache/vidweir"}}) {
        const char* value = std::getenv(variable);
        if (value != nullptr && *value != '\0' && make_writable(fs::path(value) / below) &&
            make_writable(fs::path(value) / below / "pocl")) {
            return fs::absolute(fs::path(value) / below);
        }
    }
    std::error_code ignored;
    for (const fs::path& parent : {fs::temp_directory_path(ignored), fs::path("/dev/shm")}) {
        if (auto folder = parent / fmt::format("vidweir-{}", geteuid()); !parent.empty() && make_private(folder)) {
            return folder;
        }
    }
    throw Error("there is no writable folder for compiled kernels; name one in VIDWEIR_CACHE");
}

using Paths = std::vector<fs::path>;

Paths entries_of(const Paths& folders, const char* pattern) {
    const std::regex name(pattern);
    Paths found;
    for (const fs::path& folder : folders) {
        std::error_code failure;
        for (fs::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
            if (std::regex_match(entry->path().filename().string(), name)) {
                found.push_back(entry->path());
            }
        }
    }
    return found;
}

void keep_newest(const Paths& entries) {
    constexpr size_t most_kept = 2000;
    std::error_code ignored;
    std::vector<std::pair<fs::file_time_type, fs::path>> dated;
    for (const fs::path& entry : entries) {
        dated.emplace_back(fs::last_write_time(entry, ignored), entry);
    }
    std::ranges::sort(dated, std::greater());
    for (const fs::path& entry : dated | std::views::drop(most_kept) | std::views::values) {
        fs::remove_all(entry, ignored);
    }
}

}  // namespace

const fs::path& cache_folder() {
    static const fs::path folder = choose_folder();
    return folder;
}

void mark_as_used(const fs::path& entry) {
    std::error_code ignored;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
}

void trim_cache() {
    const Paths pocl{cache_folder() / "pocl"};
    keep_newest(entries_of({cache_folder()}, R"([0-9a-f]{16}\.program)"));
    keep_newest(entries_of(entries_of(pocl, "[A-P]{2}"), "[A-P]{30,40}"));
    // PoCL leaves one each time that it starts.
    keep_newest(entries_of(pocl, R"(tempfile_\w{6})"));
}

}  // namespace vidweir
