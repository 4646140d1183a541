#include "tests/reference/image.hpp"

#include <cmath>

namespace reference {
namespace {

int fold(int position, int size, const std::string& border) {
    while (position < 0 || position >= size) {
        if (border == "nearest") {
            position = position < 0 ? 0 : size - 1;
        } else if (border == "wrap") {
            position += position < 0 ? size : -size;
        } else {
            position = position < 0 ? -1 - position : 2 * size - 1 - position;
        }
    }
    return position;
}

}  // namespace

double Plane::at(int x, int y, const std::string& border) const {
    return values.at(static_cast<size_t>(fold(y, height, border)) * width + fold(x, width, border));
}

Plane Plane::make(int new_width, int new_height, const std::function<double(int, int)>& value) const {
    Plane plane{new_width, new_height, {}, step_x, step_y, site_x, site_y};
    for (int y = 0; y < new_height; ++y) {
        for (int x = 0; x < new_width; ++x) {
            plane.values.push_back(value(x, y));
        }
    }
    return plane;
}

double Plane::interpolate(double x, double y) const {
    const double u = (x - site_x) / step_x;
    const double v = (y - site_y) / step_y;
    const int left = static_cast<int>(std::floor(u));
    const int top = static_cast<int>(std::floor(v));
    return mix(mix(at(left, top), at(left + 1, top), u - left), mix(at(left, top + 1), at(left + 1, top + 1), u - left),
               v - top);
}

Plane Image::luma() const {
    if (family != "rgb") {
        return colours[0];
    }
    return colours[0].make([&](int x, int y) {
        return 0.2126 * colours[0].at(x, y) + 0.7152 * colours[1].at(x, y) + 0.0722 * colours[2].at(x, y);
    });
}

}  // namespace reference
