#include "pipeline/stream/converter.hpp"

#include "pipeline/filters/chain.hpp"

namespace vidweir {

FrameMemory memory_for_input(const Device& device) {
    return {device.pool().separate(), device.description().type != "cpu",
            device.description().platform.starts_with("NVIDIA")};
}

Recipe pinned_to(Recipe recipe, const VideoFormat& output) {
    recipe.pixels = output.pixels;
    recipe.matrix = output.matrix;
    recipe.range = output.range;
    recipe.siting = output.siting;
    recipe.size = output.size;
    recipe.transfer = output.transfer;
    recipe.pixel_aspect = output.pixel_aspect;
    return recipe;
}

Converter::Converter(std::shared_ptr<Device> device, const Recipe& recipe, const VideoFormat& first)
    : device_(std::move(device)),
      executor_(std::make_unique<Executor>(device_, make_plan(first, recipe, device_->target()))),
      recipe_(pinned_to(recipe, executor_->plan().output)) {
    recipe_.chain = anchored(recipe_.chain, first.upright_size());
}

PendingFrame Converter::submit(const Frame& frame) {
    if (frame.format != executor_->plan().input) {
        executor_ = std::make_unique<Executor>(device_, make_plan(frame.format, recipe_, device_->target()));
    }
    return executor_->submit(frame);
}

}  // namespace vidweir
