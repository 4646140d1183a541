#pragma once

#include <optional>
#include <vector>

#include "pipeline/graph/mapping.hpp"

namespace vidweir {

struct Ellipse {
    Point centre;
    /// The semi-axes; a is not the shorter.
    double a = 0;
    double b = 0;
    /// Of a, in degrees from 0 to 180, turning from x towards y.
    double angle = 0;
};

/// The ellipse that most of the points lie on, whatever the rest do. The same points always give the same one.
std::optional<Ellipse> fit_ellipse(const std::vector<Point>& points);

}  // namespace vidweir
