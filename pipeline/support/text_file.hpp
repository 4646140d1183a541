#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace vidweir {

struct CloseFile {
    void operator()(FILE* file) const { static_cast<void>(fclose(file)); }
};
using File = std::unique_ptr<FILE, CloseFile>;

/// Both throw a UsageError if the file cannot be read or is over the limit.
std::string read_file(const std::filesystem::path& path, size_t most_mebibytes);
/// As UTF-8 without a byte-order mark. The file may also be UTF-16 with one.
std::string read_text_file(const std::filesystem::path& path, size_t most_mebibytes);

}  // namespace vidweir
