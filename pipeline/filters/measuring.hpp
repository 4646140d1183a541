#pragma once

#include "pipeline/filters/filter.hpp"
#include "pipeline/graph/memory.hpp"

/// What measuring filters share. Their numbers start with points, each as x, y and a weight that is 0 if there is none.
namespace vidweir {

Parameter draw_parameter();

/// Makes the sheet for a filter's numbers, which are zero until it writes them, and has it reported.
SheetId begin_report(Picture& picture, int count);

/// A grid of one position, for a routine that runs once a frame.
Signal once(const Picture& picture);

/// If the filter is to draw: marks the first `count` points with crosses whose arms are so long, or with `arm` 0, the
/// box that the first two are corners of.
void mark_points(Picture& picture, const Filter& filter, int count, int arm);

/// {x, y}, which are null if there is no such point.
Json point_in(std::span<const float> numbers, size_t index);

}  // namespace vidweir
