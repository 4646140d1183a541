#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "tests/reference/tools.hpp"

namespace reference {
namespace {

/// From the picture's top left corner, with x as the real part.
using Point = std::complex<double>;

double radians(const Values& values, const char* name) {
    return values[name].get<double>() * std::numbers::pi / 180;
}

void warp(Image& image, const std::function<Point(Point)>& source_of) {
    const double width = image.width();
    const double height = image.height();
    for_planes(image, 3, true, [&](const Plane& plane) {
        return plane.make([&](int x, int y) -> double {
            const Point at = source_of({x * plane.step_x + plane.site_x + 0.5, y * plane.step_y + plane.site_y + 0.5});
            const double depth = std::min({at.real(), at.imag(), width - at.real(), height - at.imag()});
            if (depth < 0.01) {
                return depth > -0.01 ? NAN : 0;
            }
            return plane.interpolate(at.real() - 0.5, at.imag() - 0.5);
        });
    });
}

void rotate(Image& image, const Values& values) {
    const double degrees = values["degrees"];
    if (std::fmod(degrees, 90) != 0) {
        const Point centre{image.width() / 2.0, image.height() / 2.0};
        return warp(image,
                    [&](Point at) { return centre + (at - centre) * std::polar(1.0, -radians(values, "degrees")); });
    }
    for (int turned = 0; turned < static_cast<int>(degrees + 360) % 360; turned += 90) {
        for_planes(image, 3, true, [](const Plane& plane) {
            const Plane grid = plane.step_x == plane.step_y
                                   ? plane
                                   : Plane{0, 0, {}, plane.step_y, plane.step_x, plane.site_y, plane.site_x};
            return grid.make(plane.height, plane.width,
                             [&](int x, int y) { return plane.at(y, plane.height - 1 - x); });
        });
    }
}

/// Solves for the eight numbers of the homography by elimination.
void perspective(Image& image, const Values& values) {
    std::vector<std::array<double, 9>> rows;
    for (int corner = 0; corner < 4; ++corner) {
        const double x = corner % 2 == 0 ? 0 : image.width();
        const double y = corner < 2 ? 0 : image.height();
        const double u = values["x" + std::to_string(corner)];
        const double v = values["y" + std::to_string(corner)];
        rows.push_back({x, y, 1, 0, 0, 0, -x * u, -y * u, u});
        rows.push_back({0, 0, 0, x, y, 1, -x * v, -y * v, v});
    }
    for (int column = 0; column < 8; ++column) {
        std::iter_swap(rows.begin() + column,
                       std::max_element(rows.begin() + column, rows.end(), [&](const auto& a, const auto& b) {
                           return std::abs(a.at(column)) < std::abs(b.at(column));
                       }));
        for (int row = 0; row < 8; ++row) {
            const double factor = row == column ? 0 : rows[row].at(column) / rows[column].at(column);
            std::ranges::transform(rows[row], rows[column], rows[row].begin(),
                                   [&](double own, double pivot) { return own - factor * pivot; });
        }
    }
    const auto h = [&](int index) { return rows[index][8] / rows[index].at(index); };
    warp(image, [&](Point at) {
        const auto [x, y] = std::pair{at.real(), at.imag()};
        return Point{h(0) * x + h(1) * y + h(2), h(3) * x + h(4) * y + h(5)} / (h(6) * x + h(7) * y + 1);
    });
}

void lens(Image& image, const Values& values) {
    const Point centre{image.width() / 2.0, image.height() / 2.0};
    warp(image, [&](Point at) {
        if (!values.contains("fov")) {
            const double r = std::abs(at - centre) / std::abs(centre);
            return centre + (at - centre) *
                                (1 + values["k1"].get<double>() * r * r + values["k2"].get<double>() * std::pow(r, 4));
        }
        const Point ray = (at - centre) / (centre.real() * values["zoom"].get<double>());
        // Each turn is a multiplication in the plane of two axes: ahead and down, then ahead and right or right and
        // down.
        const Point tilted = Point{1, ray.imag()} * std::polar(1.0, -radians(values, "tilt"));
        const Point pan = std::polar(1.0, radians(values, "pan"));
        const Point panned = Point{tilted.real(), ray.real()} * pan;
        const bool on_wall = values["mount"] == "wall";
        const Point across = on_wall ? Point{panned.imag(), tilted.imag()} : Point{ray.real(), tilted.imag()} * pan;
        const double angle = std::atan2(std::abs(across), on_wall ? panned.real() : tilted.real());
        const double diameter = std::min(image.width(), image.height()) * values["diameter"].get<double>();
        return centre + std::polar(diameter * angle / radians(values, "fov"), std::arg(across));
    });
}

}  // namespace

Filters warping_filters() {
    return {{"rotate", rotate}, {"perspective", perspective}, {"lens", lens}};
}

}  // namespace reference
