#pragma once

#include "pipeline/plan/plan.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {

/// What a converter is opened for, apart from its filters.
struct ConverterSettings {
    VideoFormat input;
    Size output_size;
    Recipe recipe;
    std::string scaling;
    std::string device;
};

/// `options` are "name=value". Throws a UsageError that names the mistake.
ConverterSettings read_settings(const VideoFormat& input, const VideoFormat& output,
                                const std::vector<std::string>& options);

}  // namespace vidweir
