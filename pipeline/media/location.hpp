#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace vidweir {

/// The file that a user's input or output names, unless it is `-` or an address.
std::optional<std::filesystem::path> local_path(const std::string& location);

/// The path in `unix://PATH`.
std::optional<std::filesystem::path> socket_path(const std::string& location);

/// Whether it is standard input or output, or another descriptor that cannot be opened afresh.
bool is_inherited(const std::string& location);

/// What to give FFmpeg, which would take the part of a file's name before a colon for a protocol.
std::string ffmpeg_url(const std::string& location, bool is_output);

}  // namespace vidweir
