#pragma once

#include "pipeline/video/pixel_format.hpp"

namespace vidweir {

/// In pixels from a picture's top left corner, so that pixel (0, 0) reaches to (1, 1).
struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
};

/// An affine map from points of one picture to points of another.
struct Mapping {
    /// Where steps of one pixel right and one pixel down go, and where the origin goes.
    Point right{1, 0};
    Point down{0, 1};
    Point origin{};

    bool operator==(const Mapping&) const = default;
    static Mapping shift(double x, double y) { return {{1, 0}, {0, 1}, {x, y}}; }
    static Mapping stretch(Size from, Size to) {
        return {{static_cast<double>(to.width) / from.width, 0}, {0, static_cast<double>(to.height) / from.height}};
    }

    [[nodiscard]] Point operator()(Point point) const {
        return {right.x * point.x + down.x * point.y + origin.x, right.y * point.x + down.y * point.y + origin.y};
    }

    [[nodiscard]] Mapping then(const Mapping& next) const {
        const Mapping linear{next.right, next.down};
        return {linear(right), linear(down), next(origin)};
    }

    [[nodiscard]] Mapping inverse() const {
        const double area = right.x * down.y - right.y * down.x;
        return shift(-origin.x, -origin.y).then({{down.y / area, -right.y / area}, {-down.x / area, right.x / area}});
    }
};

}  // namespace vidweir
