#include "pipeline/compute/cache_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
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

}  // namespace

const fs::path& cache_folder() {
    static const fs::path folder = choose_folder();
    return folder;
}

}  // namespace vidweir
