#pragma once

#include "pipeline/graph/picture.hpp"
#include "pipeline/video/frame.hpp"

/// What the planner does without being asked. Each does nothing where there is nothing to do.
namespace vidweir {

/// `assumed` is for frames that do not say that they are interlaced.
void deinterlace(Picture& picture, Fields assumed);
void turn_picture(Picture& picture, Orientation orientation);
/// `peak` is the brightest that PQ video holds, in cd/m².
void change_transfer(Picture& picture, Transfer target, double peak = 1000);
/// For an output that has no alpha to show a key with.
void lay_on_backdrop(Picture& picture);

}  // namespace vidweir
