#pragma once

#include "pipeline/graph/graph.hpp"
#include "pipeline/graph/mapping.hpp"

namespace vidweir {

/// For each row of a grid of `size`, the runs of cells that the polygon touches at all. Its points are in cells.
std::vector<std::vector<Span>> cells_touched(const std::vector<Point>& polygon, Size size);

}  // namespace vidweir
