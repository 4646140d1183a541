#pragma once

#include <filesystem>

namespace vidweir {

/// Removes a Unix socket that a process left behind when it was killed. Whether nothing is at the path now.
bool remove_stale_socket(const std::filesystem::path& path);

}  // namespace vidweir
