#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/reference/tools.hpp"

namespace reference {
namespace {

/// The signs are those of the right column and the lower row.
Plane band(const Plane& plane, int right, int lower) {
    return plane.make(samples_for(plane.width, 2), samples_for(plane.height, 2), [&](int x, int y) {
        return (plane.at(2 * x, 2 * y) + right * plane.at(2 * x + 1, 2 * y) + lower * plane.at(2 * x, 2 * y + 1) +
                right * lower * plane.at(2 * x + 1, 2 * y + 1)) /
               4;
    });
}

Plane decomposed(const Plane& plane, const std::string& name, int levels, double zero) {
    const std::array bands{band(plane, 1, 1), band(plane, -1, 1), band(plane, 1, -1), band(plane, -1, -1)};
    Plane corner = levels > 1 ? decomposed(bands[0], name, levels - 1, zero) : bands[0];
    if (name == "ll" || (name != "all" && levels > 1)) {
        return corner;
    }
    if (name != "all") {
        const Plane& detail = bands.at(name == "lh" ? 1 : name == "hl" ? 2 : 3);
        return detail.make([&](int x, int y) { return detail.at(x, y) + zero; });
    }
    return plane.make([&](int x, int y) {
        const int index = x / corner.width + 2 * (y / corner.height);
        return index == 0 ? corner.at(x, y) : bands.at(index).at(x % corner.width, y % corner.height) + zero;
    });
}

void haar(Image& image, const Values& values) {
    size_t index = 0;
    for_planes(image, 3, values["band"] != "all", [&](const Plane& plane) {
        const bool is_alpha = index == image.colours.size();
        return decomposed(plane, is_alpha ? "ll" : values["band"].get<std::string>(), values["levels"],
                          index++ < tones_of(image) ? 0.5 : 0);
    });
}

Plane shrunk(const Plane& plane, int levels, double threshold) {
    const Plane mean = levels > 1 ? shrunk(band(plane, 1, 1), levels - 1, threshold) : band(plane, 1, 1);
    const std::array details{band(plane, -1, 1), band(plane, 1, -1), band(plane, -1, -1)};
    return plane.make([&](int x, int y) {
        const auto detail = [&](int index, int parity) {
            const double value = details.at(index).at(x / 2, y / 2);
            return std::copysign(std::max(std::abs(value) - threshold, 0.0), value) * (parity % 2 == 0 ? 1 : -1);
        };
        return mean.at(x / 2, y / 2) + detail(0, x) + detail(1, y) + detail(2, x + y);
    });
}

/// Weighs the frequencies of the plane and its mirror images, which repeat for ever, and gives `result` of each value.
Plane weighed(const Plane& plane, const std::function<std::complex<double>(double, double)>& weight,
              const std::function<double(std::complex<double>)>& result) {
    const Plane mirrored = plane.make(2 * plane.width, 2 * plane.height, [&](int x, int y) { return plane.at(x, y); });
    Waves waves = fourier({mirrored.values.begin(), mirrored.values.end()}, mirrored.width, -1);
    for (size_t at = 0; at < waves.size(); ++at) {
        const auto cycles = [](size_t index, int length) {
            return std::remainder(static_cast<double>(index) / length, 1.0);
        };
        waves[at] *= weight(cycles(at % mirrored.width, mirrored.width) / plane.step_x,
                            cycles(at / mirrored.width, mirrored.height) / plane.step_y) /
                     static_cast<double>(waves.size());
    }
    waves = fourier(waves, mirrored.width, 1);
    return plane.make([&](int x, int y) { return result(waves[y * mirrored.width + x]); });
}

void frequency(Image& image, const Values& values) {
    const std::string mode = values["mode"];
    const auto below = [&](const char* edge, double u, double v) {
        return 1 / (1 + std::pow(std::hypot(u, v) / values.value(edge, 1.0), 2 * values["order"].get<double>()));
    };
    const auto weight = [&](double u, double v) {
        const auto notch = [&](double side) {
            return 1 - below("low", u + side * values["u"].get<double>(), v + side * values["v"].get<double>());
        };
        if (mode == "gaussian") {
            return std::exp(-2 * std::pow(std::numbers::pi * values["sigma"].get<double>(), 2) * (u * u + v * v));
        }
        return mode == "notch" ? notch(1) * notch(-1)
                               : (mode == "highpass" ? 1 : below("high", u, v)) * (mode == "lowpass" ? 1 : notch(0));
    };
    for_planes(image, 3, false,
               [&](const Plane& plane) { return weighed(plane, weight, [](auto it) { return it.real(); }); });
}

void spectrum(Image& image, const Values& /*values*/) {
    const Plane luma = image.luma();
    const Waves waves = fourier({luma.values.begin(), luma.values.end()}, luma.width, -1);
    become_grey(image, luma.make([&](int x, int y) {
        const int at = (y + (luma.height + 1) / 2) % luma.height * luma.width + (x + (luma.width + 1) / 2) % luma.width;
        return std::log1p(std::abs(waves[at])) / std::log1p(luma.values.size());
    }));
}

/// For distances at which light moves only a little, so that the taper plays no part.
void propagate(Image& image, const Values& values) {
    constexpr int margin = 24;
    const Plane luma = image.luma();
    const double pitch = values["pitch"];
    const double wavelength = values["wavelength"];
    const Plane field = luma.make(luma.width + 2 * margin, luma.height + 2 * margin, [&](int x, int y) {
        return std::sqrt(std::max(0.0, luma.at(x - margin, y - margin, "nearest")));
    });
    const auto advance = [&](double u, double v) {
        const double ahead = std::sqrt(1 / (wavelength * wavelength) - (u * u + v * v) / (pitch * pitch));
        return std::polar(1.0, 2 * std::numbers::pi * values["distance"].get<double>() * ahead);
    };
    const Plane wide = weighed(field, advance, [](auto it) { return std::norm(it); });
    become_grey(image, luma.make([&](int x, int y) { return wide.at(x + margin, y + margin); }));
}

}  // namespace

Waves fourier(const Waves& values, int width, int sign) {
    Waves now = values;
    for (const size_t length : {static_cast<size_t>(width), values.size() / width}) {
        Waves turns(length);
        for (size_t index = 0; index < length; ++index) {
            turns[index] =
                std::polar(1.0, sign * 2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(length));
        }
        // Rows come out as columns.
        Waves next(now.size());
        for (size_t at = 0; at < now.size(); ++at) {
            for (size_t index = 0; index < length; ++index) {
                next[index * (now.size() / length) + at / length] += now[at] * turns[at % length * index % length];
            }
        }
        now = next;
    }
    return now;
}

Filters wave_filters() {
    const auto wavelet_denoise = [](Image& image, const Values& values) {
        for_planes(image, 3, false,
                   [&](const Plane& plane) { return shrunk(plane, values["levels"], values["threshold"]); });
    };
    // A hologram is judged by its far field, in a test of its own.
    const auto hologram = [](Image& image, const Values&) {
        become_grey(image, image.colours[0].make([](int, int) { return NAN; }));
    };
    return {{"haar", haar},           {"wavelet_denoise", wavelet_denoise},
            {"frequency", frequency}, {"spectrum", spectrum},
            {"propagate", propagate}, {"hologram", hologram}};
}

}  // namespace reference
