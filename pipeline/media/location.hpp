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

/// Whether it is a V4L2 device.
bool is_camera(const std::string& location);

/// Whether it is reached over a network.
bool is_remote(const std::string& location);

/// The address with a user and a password in it, which are taken as they are. Nothing if it cannot take them.
std::optional<std::string> with_credentials(std::string location, const std::string& user, const std::string& password);

/// What to give FFmpeg, which would take the part of a file's name before a colon for a protocol.
std::string ffmpeg_url(const std::string& location, bool is_output);

}  // namespace vidweir
