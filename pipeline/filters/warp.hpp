#pragma once

#include "pipeline/graph/picture.hpp"

namespace vidweir {

/// Positions in pixels, as `Point` has them.
struct Positions {
    Signal x;
    Signal y;

    /// `across * x + down * y + constant`, with all three as live values.
    [[nodiscard]] Signal weighed(double across, double down, double constant) const;
};

/// Each position of the result shows the picture at `source_of` it, interpolated bilinearly, or black beyond its edge.
/// If `is_costly`, that is worked out for only some rows.
void warp(Picture& picture, bool is_costly, const std::function<Positions(const Positions&)>& source_of);

}  // namespace vidweir
