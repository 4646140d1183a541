#pragma once

#include "pipeline/compute/executor.hpp"
#include "pipeline/media/input.hpp"

namespace vidweir {

/// Memory for one input's frames. It is not shared, so that a damaged frame can never show another input's picture.
FrameMemory memory_for_input(const Device& device);

/// The recipe that gives frames of exactly `output`, whatever goes in.
Recipe pinned_to(Recipe recipe, const VideoFormat& output);

/// Follows a recipe for frames whose format may change on the way. The output keeps the format that it began with.
class Converter {
public:
    Converter(std::shared_ptr<Device> device, const Recipe& recipe, const VideoFormat& first);

    [[nodiscard]] const Executor& executor() const { return *executor_; }

    PendingFrame submit(const Frame& frame);

private:
    std::shared_ptr<Device> device_;
    std::unique_ptr<Executor> executor_;
    Recipe recipe_;
};

}  // namespace vidweir
