#include <algorithm>
#include <cmath>

#include "tests/reference/tools.hpp"

namespace reference {
namespace {

/// Gives `change` each plane with what was kept for it from the frame before, or nothing, and keeps what it leaves
/// there.
void with_memory(Image& image, const Values& values, bool with_alpha,
                 const std::function<Plane(const Plane&, std::optional<Plane>&)>& change) {
    int index = 0;
    for_planes(image, 3, with_alpha, [&](const Plane& plane) {
        return change(plane, image.memory[values["id"].get<std::string>() + " " + std::to_string(index++)]);
    });
}

double woven(const Plane& now, const std::optional<Plane>& before, int x, int y) {
    const auto row = [&](int offset) { return now.at(x, y + offset); };
    double guess = (9 * (row(-1) + row(1)) - row(-3) - row(3)) / 16;
    if (y < 3 || y + 3 >= now.height) {
        guess = (row(y == 0 ? 1 : -1) + row(y + 1 == now.height ? -1 : 1)) / 2;
    }
    if (!before) {
        return guess;
    }
    double change = 0;
    for (const int offset : {-1, 0, 1}) {
        const double own = std::abs(row(offset) - before->at(x, y + offset));
        change = std::isnan(own) || own > change ? own : change;
    }
    return std::isnan(change) ? NAN : std::clamp(guess, row(0) - 2 * change, row(0) + 2 * change);
}

void deinterlace(Image& image, const Values& values) {
    if (std::exchange(image.is_deinterlaced, true)) {
        return;
    }
    with_memory(image, values, true, [&](const Plane& plane, std::optional<Plane>& kept) {
        const std::optional<Plane> before = std::exchange(kept, plane);
        return plane.make([&](int x, int y) {
            return (y % 2 == 0) == (values["first"] == "top") || plane.height == 1 ? plane.at(x, y)
                                                                                   : woven(plane, before, x, y);
        });
    });
}

void denoise(Image& image, const Values& values) {
    const auto likeness = [](double difference, double limit) {
        return 1 - std::pow(std::min(std::abs(difference) / std::max(limit, 1e-6), 1.0), 2);
    };
    with_memory(image, values, false, [&](const Plane& plane, std::optional<Plane>& kept) {
        Plane result = plane.make([&](int x, int y) {
            double sum = 0;
            double total = 0;
            for (int near = 0; near < 9; ++near) {
                const double other = plane.at(x + near % 3 - 1, y + near / 3 - 1);
                const double weight = likeness(other - plane.at(x, y), 0.28 * values["spatial"].get<double>());
                sum += weight * other;
                total += weight;
            }
            const double now = sum / total;
            return kept ? now + (kept->at(x, y) - now) * 0.75 *
                                    likeness(kept->at(x, y) - now, 0.12 * values["temporal"].get<double>())
                        : now;
        });
        kept = result.make([&](int x, int y) { return std::clamp(result.at(x, y), -0.5, 1.5); });
        return result;
    });
}

void median(Image& image, const Values& values) {
    size_t index = 0;
    for_planes(image, 3, false, [&](const Plane& plane) {
        const int across = values["radius"].get<int>() / plane.step_x;
        const int down = values["radius"].get<int>() / plane.step_y;
        const double middle = index++ < tones_of(image) ? 0.5 : 0;
        return plane.make([&](int x, int y) -> double {
            std::vector<double> window = plane
                                             .make(2 * across + 1, 2 * down + 1,
                                                   [&](int i, int j) { return plane.at(x + i - across, y + j - down); })
                                             .values;
            if (std::ranges::any_of(window, [](double it) { return std::isnan(it); })) {
                return NAN;
            }
            const auto centre = window.begin() + static_cast<ptrdiff_t>(window.size() / 2);
            std::nth_element(window.begin(), centre, window.end());
            return std::max(across, down) > 3 ? std::clamp(*centre, middle - 0.75, middle + 0.75) : *centre;
        });
    });
}

void convolve_with(Image& image, const std::vector<std::vector<double>>& kernel) {
    const int height = static_cast<int>(kernel.size());
    const int width = static_cast<int>(kernel[0].size());
    for_planes(image, 3, false, [&](const Plane& plane) {
        return plane.make([&](int x, int y) {
            double sum = 0;
            for (int j = 0; j < height; ++j) {
                for (int i = 0; i < width; ++i) {
                    const int from_x = x * plane.step_x - i + width / 2;
                    const int from_y = y * plane.step_y - j + height / 2;
                    sum += kernel[j][i] * plane.interpolate(from_x + plane.site_x, from_y + plane.site_y);
                }
            }
            return sum;
        });
    });
}

void convolve(Image& image, const Values& values) {
    if (values.contains("kernel")) {
        return convolve_with(image, values["kernel"]);
    }
    std::vector<std::vector<double>> kernel;
    for (const double down : values["column"][0]) {
        std::ranges::transform(values["row"][0].get<std::vector<double>>(), std::back_inserter(kernel.emplace_back()),
                               [&](double across) { return across * down; });
    }
    convolve_with(image, kernel);
}

}  // namespace

Filters cleaning_filters() {
    return {{"deinterlace", deinterlace}, {"denoise", denoise}, {"median", median}, {"convolve", convolve}};
}

}  // namespace reference
