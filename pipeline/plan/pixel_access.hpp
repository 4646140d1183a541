#pragma once

#include "pipeline/plan/plan.hpp"

namespace vidweir {

/// The picture that the input planes hold.
Picture load_picture(Graph& graph, const VideoFormat& format);

/// The format in which a recipe wants `picture`, which came from a frame of format `input`.
VideoFormat output_format(const Picture& picture, const VideoFormat& input, const Recipe& recipe);

/// Adds the stores that write `picture` as `plan.output`, and notes in the plan which planes need none.
void store_picture(Picture picture, const Recipe& recipe, Plan& plan);

}  // namespace vidweir
