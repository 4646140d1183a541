#pragma once

// What an input's settings come to for libavformat.

#include "pipeline/media/ffmpeg.hpp"
#include "pipeline/media/input.hpp"

namespace vidweir {

/// Null for an empty name. Throws a UsageError for an unknown one.
const AVInputFormat* demuxer_named(const std::string& name);

/// The libavfilter graph for "test:" or "test:640x360".
std::optional<std::string> test_pattern(const std::string& url);

bool waits_for_caller(const InputSettings& settings);

void set_input_defaults(const InputSettings& settings, Dictionary& options);
/// For a part of a transport stream. These go before the defaults.
void set_part_options(const InputSettings& settings, const AVIOContext& part, Dictionary& options);

}  // namespace vidweir
