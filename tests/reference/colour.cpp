#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/reference/conversion.hpp"
#include "tests/reference/tools.hpp"

namespace reference {
namespace {

bool is_undecided(Triple colour) {
    return std::isnan(colour[0] + colour[1] + colour[2]);
}

/// Tetrahedral: from the cell's dark corner, one axis after another, the largest fraction first.
Triple look_up(Triple colour) {
    if (is_undecided(colour)) {
        return {NAN, NAN, NAN};
    }
    std::array<int, 3> corner{};
    std::multimap<double, int, std::greater<>> fractions;
    for (int axis = 0; axis < 3; ++axis) {
        const double position = std::clamp(colour.at(axis), 0.0, 1.0) * (cube_side - 1);
        corner.at(axis) = std::min(static_cast<int>(position), cube_side - 2);
        fractions.emplace(position - corner.at(axis), axis);
    }
    Triple result = cube_entry(corner);
    for (const auto& [fraction, axis] : fractions) {
        const Triple from = cube_entry(corner);
        ++corner.at(axis);
        for (size_t index = 0; index < 3; ++index) {
            result.at(index) += fraction * (cube_entry(corner).at(index) - from.at(index));
        }
    }
    return result;
}

double pq_light(double code) {
    const double raised = std::pow(std::clamp(code, 0.0, 1.0), 4096 / (2523.0 * 128));
    return 10000 *
           std::pow(std::max(raised - 3424 / 4096.0, 0.0) / (2413 / 128.0 - 2392 / 128.0 * raised), 16384 / 2610.0);
}

double pq_code(double light) {
    const double raised = std::pow(light / 10000, 2610 / 16384.0);
    return std::pow((3424 / 4096.0 + 2413 / 128.0 * raised) / (1 + 2392 / 128.0 * raised), 2523.0 * 128 / 4096);
}

Triple hdr_light(Triple colour, bool is_pq) {
    const double a = 0.17883277;
    for (double& value : colour) {
        const double code = std::clamp(value, 0.0, 1.0);
        value = is_pq         ? pq_light(code)
                : code <= 0.5 ? code * code / 3
                              : (std::exp((code - 0.5 + a * std::log(4 * a)) / a) + 1 - 4 * a) / 12;
    }
    const double gain = is_pq ? 1 : 1000 * std::pow(0.2627 * colour[0] + 0.678 * colour[1] + 0.0593 * colour[2], 0.2);
    return {gain * colour[0], gain * colour[1], gain * colour[2]};
}

Triple tone_map(Triple colour, bool is_pq, double peak) {
    const auto [r, g, b] = hdr_light(colour, is_pq);
    Triple light{1.6605 * r - 0.58764 * g - 0.07285 * b, -0.12455 * r + 1.1329 * g - 0.00835 * b,
                 -0.01815 * r - 0.10058 * g + 1.11873 * b};
    const double brightest = std::max({light[0], light[1], light[2], 1e-9});
    const double top = pq_code(203) / pq_code(peak);
    const double knee = 1.5 * top - 0.5;
    double level = std::min(pq_code(brightest) / pq_code(peak), 1.0);
    if (const double t = (level - knee) / (1 - knee); t > 0) {
        level = (2 * t * t * t - 3 * t * t + 1) * knee + (t * t * t - 2 * t * t + t) * (1 - knee) +
                (3 * t * t - 2 * t * t * t) * top;
    }
    for (double& value : light) {
        // At the edge of the gamut the curve is too steep for any rounding to be wrong.
        const double share = value / brightest;
        value = std::abs(share) < 0.02 || is_undecided(colour)
                    ? NAN
                    : std::pow(std::max(share, 0.0) * pq_light(level * pq_code(peak)) / 203, 1 / 2.4);
    }
    return light;
}

void tonemap(Image& image, const Values& values) {
    const bool is_pq = values["transfer"] == "pq";
    if (values["transfer"] != "tagged") {
        change_rgb(
            image,
            [&](Triple colour, int, int) {
                return tone_map(colour, is_pq, is_pq ? values["peak"].get<double>() : 1000);
            },
            true);
    }
}

void chromakey(Image& image, const Values& values) {
    Image yuv = image;
    if (image.family != "yuv") {
        yuv.family = "yuv";
        yuv.red_share = Image{}.red_share;
        yuv.blue_share = Image{}.blue_share;
        const auto part = [&](size_t index) {
            return image.colours[0].make([&](int x, int y) {
                const auto at = [&](size_t colour) { return image.colours[colour % image.colours.size()].at(x, y); };
                return yuv.own_form_of({at(0), at(1), at(2)}).at(index);
            });
        };
        yuv.colours = {part(0), part(1), part(2)};
    }
    const Triple key = yuv.own_form_of(colour_of(values["color"]));
    const Plane alpha = yuv.colours[1].make([&](int x, int y) {
        const double distance =
            std::hypot(yuv.colours[1].at(x, y) - key[1], yuv.colours[2].at(x, y) - key[2]) / std::numbers::sqrt2;
        return std::clamp((distance - values["similarity"].get<double>()) / values["blend"].get<double>(), 0.0, 1.0);
    });
    image.alpha = image.colours[0].make(
        [&](int x, int y) { return alpha.interpolate(x, y) * (image.alpha ? image.alpha->at(x, y) : 1); });
    image.backdrop = colour_of(values["background"]);
}

void normalize(Image& image, const Values& values) {
    Plane ends{2, 1, {1e30, -1e30}};
    for (size_t index = 0; index < tones_of(image); ++index) {
        for (const double value : image.colours[index].values) {
            ends.values = {std::isnan(value) ? value : std::min(ends.values[0], value),
                           std::max(ends.values[1], value)};
        }
    }
    std::optional<Plane>& kept = image.memory[values["id"]];
    const double share = values["smoothing"];
    kept =
        ends.make([&](int end, int) { return kept.value_or(ends).at(end, 0) * share + ends.at(end, 0) * (1 - share); });
    const double span = kept->values[1] - kept->values[0];
    for_planes(image, tones_of(image), false, [&](const Plane& plane) {
        return plane.make(
            [&](int x, int y) { return span < 1e-6 ? plane.at(x, y) : (plane.at(x, y) - kept->values[0]) / span; });
    });
}

/// The two examples in config/filters/.
void custom(Image& image, const Values& values) {
    if (values.contains("strength")) {
        return for_planes(image, tones_of(image), false, [&](const Plane& plane) {
            return plane.make([&](int x, int y) {
                const double distance = std::hypot((2 * x + 1.0) / plane.width - 1, (2 * y + 1.0) / plane.height - 1);
                return plane.at(x, y) * (1 - values["strength"].get<double>() * distance * distance / 2);
            });
        });
    }
    const Plane luma = image.luma();
    change_rgb(image, [&](Triple, int x, int y) {
        const double heat = 4 * std::clamp(luma.at(x, y), 0.0, 1.0);
        const auto peak = [&](double middle) { return std::clamp(1.5 - std::abs(heat - middle), 0.0, 1.0); };
        return Triple{peak(3), peak(2), peak(1)};
    });
}

}  // namespace

Triple cube_entry(std::array<int, 3> place) {
    const auto wavy = [&](int a, int b, int c) {
        return std::round(500 + 450 * std::sin(0.3 * (a * place[0] + b * place[1] + c * place[2]))) / 1000;
    };
    return {wavy(3, 1, -1), wavy(-1, 2, 1), wavy(1, -2, 3)};
}

Filters colour_filters() {
    const auto lut = [](Image& image, const Values&) {
        change_rgb(image, [](Triple colour, int, int) { return look_up(colour); });
    };
    // Noise is judged by its statistics, in a test of its own.
    const auto noise = [](Image& image, const Values&) {
        for_planes(image, tones_of(image), false,
                   [](const Plane& plane) { return plane.make([](int, int) { return NAN; }); });
    };
    return {{"lut", lut},       {"tonemap", tonemap}, {"chromakey", chromakey}, {"normalize", normalize},
            {"custom", custom}, {"noise", noise}};
}

}  // namespace reference
