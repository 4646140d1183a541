#include "pipeline/graph/windows.hpp"

#include <cmath>
#include <numbers>

namespace vidweir::windows {
namespace {

Window widened(double ratio, double reach, double (*shape)(double)) {
    const double width = std::max(1.0, ratio);
    return {reach * width, [=](double distance) { return shape(std::min(reach, std::abs(distance) / width)); }};
}

double sinc(double x) {
    return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

}  // namespace

Window nearest(double /*ratio*/) {
    return {0.5, [](double distance) { return distance > -0.5 && distance <= 0.5 ? 1.0 : 0.0; }};
}

Window bilinear(double ratio) {
    return widened(ratio, 1, [](double x) { return 1 - x; });
}

Window bicubic(double ratio) {
    return widened(ratio, 2,
                   [](double x) { return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((-0.5 * x + 2.5) * x - 4) * x + 2; });
}

Window lanczos(double ratio) {
    return widened(ratio, 3, [](double x) { return sinc(x) * sinc(x / 3); });
}

Window area(double ratio) {
    return {(ratio + 1) / 2, [half = ratio / 2](double distance) {
                return std::max(0.0, std::min(distance + 0.5, half) - std::max(distance - 0.5, -half));
            }};
}

}  // namespace vidweir::windows
