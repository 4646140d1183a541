#pragma once

#include <functional>

#include "tests/rig/process.hpp"

/// Test videos, made and inspected by FFmpeg's own programs.
namespace vidweir::testing {

/// One second of a moving 160x120 pattern, in ten frames. `options` are ffmpeg's, and may add an input.
void make_clip(const Folder& folder, const std::string& name, const std::string& options = {});

/// Facts about a file's first video (or, with "a", audio) track, in ffprobe's order and separated by commas.
std::string probe(const Folder& folder, const std::string& name, const std::string& entries,
                  const std::string& kind = "v");

/// Throws if the condition does not come true within a minute, which is long enough for any busy machine.
void wait_until(const std::function<bool()>& condition);

}  // namespace vidweir::testing
