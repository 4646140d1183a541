#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "tests/reference/tools.hpp"

namespace reference {
namespace {

void of_luma(Image& image, const std::function<double(const Plane&, int, int)>& value) {
    const Plane luma = image.luma();
    become_grey(image, luma.make([&](int x, int y) { return value(luma, x, y); }));
}

double decide(double value, double level) {
    return std::abs(value - level) > 1e-4 ? static_cast<double>(value > level) : NAN;
}

double scale_weight(const std::string& method, double distance, double ratio) {
    const double x = std::abs(distance) / std::max(1.0, ratio);
    if (method == "nearest") {
        return distance > -0.5 + 1e-9 && distance <= 0.5 + 1e-9 ? 1 : 0;
    }
    if (method == "area") {
        return std::clamp(ratio / 2 + 0.5 - std::abs(distance), 0.0, std::min(1.0, ratio));
    }
    if (method == "bilinear") {
        return std::max(0.0, 1 - x);
    }
    if (method == "lanczos") {
        const double angle = std::numbers::pi * std::max(x, 1e-9);
        return x < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
    }
    const double near = 1.5 * x * x * x - 2.5 * x * x + 1;
    return x < 1 ? near : x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2 : 0;
}

Plane transposed(const Plane& plane) {
    const Plane grid{0, 0, {}, plane.step_y, plane.step_x, plane.site_y, plane.site_x};
    return grid.make(plane.height, plane.width, [&](int x, int y) { return plane.at(y, x); });
}

/// The weighted mean of the samples within `reach` of `centre` in a row.
double mean_round(const Plane& plane, double centre, int y, double reach, const std::string& border,
                  const std::function<double(double)>& weight_at) {
    double sum = 0;
    double total = 0;
    for (int x = static_cast<int>(std::ceil(centre - reach)); x <= centre + reach; ++x) {
        const double weight = weight_at(x - centre);
        sum += weight == 0 ? 0 : weight * plane.at(x, y, border);
        total += weight;
    }
    return sum / total;
}

Plane scale_rows(const Plane& plane, int from, int to, const std::string& method) {
    const double ratio = static_cast<double>(from) / to;
    return plane.make(samples_for(to, plane.step_x), plane.height, [&](int x, int y) {
        const double centre = ((x * plane.step_x + plane.site_x + 0.5) * ratio - 0.5 - plane.site_x) / plane.step_x;
        return mean_round(plane, centre, y, 3 * ratio + 3, "reflect",
                          [&](double it) { return scale_weight(method, it, ratio); });
    });
}

void scale(Image& image, const Values& values) {
    const int from_width = image.width();
    const int from_height = image.height();
    int width = values["width"];
    int height = values["height"];
    const auto kept = [](double exact, int multiple) {
        return std::max(multiple, multiple * static_cast<int>(std::round(exact / multiple)));
    };
    width = width < 0 ? kept(1.0 * height * from_width / from_height, -width) : width;
    height = height < 0 ? kept(1.0 * width * from_height / from_width, -height) : height;
    for_planes(image, 3, true, [&](const Plane& plane) {
        const Plane across = scale_rows(plane, from_width, width, values["method"]);
        return transposed(scale_rows(transposed(across), from_height, height, values["method"]));
    });
}

void crop(Image& image, const Values& values) {
    const int width = values.value("width", image.width() - values.value("x", 0));
    const int height = values.value("height", image.height() - values.value("y", 0));
    const int left = values.value("x", (image.width() - width) / 2);
    const int top = values.value("y", (image.height() - height) / 2);
    for_planes(image, 3, true, [&](const Plane& plane) {
        return plane.make(samples_for(width, plane.step_x), samples_for(height, plane.step_y), [&](int x, int y) {
            return plane.interpolate(left + x * plane.step_x + plane.site_x, top + y * plane.step_y + plane.site_y);
        });
    });
}

void flip(Image& image, const Values& values) {
    for_planes(image, 3, true, [&](const Plane& plane) {
        return plane.make([&](int x, int y) {
            return plane.at(values["direction"] == "vertical" ? x : plane.width - 1 - x,
                            values["direction"] == "horizontal" ? y : plane.height - 1 - y);
        });
    });
}

double bell(double distance, double sigma) {
    return distance == 0 ? 1 : std::exp(-distance * distance / (2 * sigma * sigma));
}

Plane laplacian_of_gaussian(const Plane& plane, double sigma, const std::string& border) {
    const int radius = static_cast<int>(std::ceil(4 * sigma));
    const auto square = [&](const std::function<double(double)>& of_distance) {
        return plane.make(2 * radius + 1, 2 * radius + 1,
                          [&](int x, int y) { return of_distance(std::hypot(x - radius, y - radius)); });
    };
    const auto total = [](const Plane& it) { return std::accumulate(it.values.begin(), it.values.end(), 0.0); };
    const double volume = total(square([&](double r) { return bell(r, sigma); }));
    const Plane kernel =
        square([&](double r) { return (r == 0 ? 2 : 2 - r * r / (sigma * sigma)) * bell(r, sigma) / volume; });
    const double mean = total(kernel) / static_cast<double>(kernel.values.size());
    return plane.make([&](int x, int y) {
        return total(kernel.make(
            [&](int i, int j) { return (kernel.at(i, j) - mean) * plane.at(x + i - radius, y + j - radius, border); }));
    });
}

void unsharp(Image& image, const Values& values) {
    const double c = values["amount"];
    const std::string method = values["method"];
    for_planes(image, tones_of(image), false, [&](const Plane& plane) {
        const Plane other =
            (method == "log" ? laplacian_of_gaussian : blurred)(plane, values["sigma"], values["border"]);
        return plane.make([&](int x, int y) {
            if (method == "log") {
                return plane.at(x, y) + c * other.at(x, y);
            }
            return method == "imagej" ? (plane.at(x, y) - c * other.at(x, y)) / (1 - c)
                                      : (1 + c) * plane.at(x, y) - c * other.at(x, y);
        });
    });
}

void laplacian(Image& image, const Values& values) {
    of_luma(image, [&](const Plane& luma, int x, int y) {
        const double edge =
            std::abs(4 * luma.at(x, y) - luma.at(x - 1, y) - luma.at(x + 1, y) - luma.at(x, y - 1) - luma.at(x, y + 1));
        return values.contains("threshold") ? decide(edge, values["threshold"]) : edge;
    });
}

void sobel(Image& image, const Values& values) {
    of_luma(image, [&](const Plane& luma, int x, int y) {
        std::complex<double> gradient;
        for (const int k : {-1, 0, 0, 1}) {
            gradient += std::complex{luma.at(x + 1, y + k) - luma.at(x - 1, y + k),
                                     luma.at(x + k, y + 1) - luma.at(x + k, y - 1)};
        }
        return std::abs(gradient) / 4 * values["gain"].get<double>();
    });
}

/// The maximum if `sign` is 1, and the minimum if it is -1.
double extreme_round(const Plane& plane, int x, int y, int radius, const std::string& shape, double sign) {
    double best = sign * plane.at(x, y);
    for (int j = -radius / plane.step_y; j <= radius / plane.step_y; ++j) {
        for (int i = -radius / plane.step_x; i <= radius / plane.step_x; ++i) {
            const bool in_disk = std::hypot(i * plane.step_x, j * plane.step_y) <= radius + 1e-9;
            const double value = sign * plane.at(x + i, y + j);
            if (shape == "square" || (shape == "cross" ? i * j == 0 : in_disk)) {
                best = std::isnan(value) || value > best ? value : best;
            }
        }
    }
    return sign * best;
}

Filter morphology(const std::vector<double>& signs) {
    return [signs](Image& image, const Values& values) {
        for (const double sign : signs) {
            for_planes(image, 3, false, [&](const Plane& plane) {
                return plane.make(
                    [&](int x, int y) { return extreme_round(plane, x, y, values["radius"], values["shape"], sign); });
            });
        }
    };
}

void turn_colour(Image& image, std::complex<double> turn) {
    const Plane luma = image.luma();
    std::vector<Plane>& planes = image.colours;
    for (size_t at = 0; at < planes.back().values.size(); ++at) {
        if (image.family == "yuv") {
            const auto chroma = std::complex{planes[1].values[at], planes[2].values[at]} * turn;
            planes[1].values[at] = chroma.real();
            planes[2].values[at] = chroma.imag();
        } else if (image.family == "rgb") {
            const double y = luma.values[at];
            const auto chroma =
                std::complex{(planes[2].values[at] - y) / 1.8556, (planes[0].values[at] - y) / 1.5748} * turn;
            planes[0].values[at] = y + 1.5748 * chroma.imag();
            planes[2].values[at] = y + 1.8556 * chroma.real();
            planes[1].values[at] = (y - 0.2126 * planes[0].values[at] - 0.0722 * planes[2].values[at]) / 0.7152;
        }
    }
}

void adjust(Image& image, const Values& values) {
    const double gamma = values["gamma"];
    for_planes(image, tones_of(image), false, [&](const Plane& plane) {
        return plane.make([&](int x, int y) -> double {
            const double value =
                (plane.at(x, y) - 0.5) * values["contrast"].get<double>() + 0.5 + values["brightness"].get<double>();
            if (gamma > 1 && std::abs(value) < 1e-3) {
                return NAN;  // The curve is too steep here for any rounding to be wrong.
            }
            return value > 0 ? std::pow(value, 1 / gamma) : value;
        });
    });
    turn_colour(image,
                std::polar(values["saturation"].get<double>(), values["hue"].get<double>() * std::numbers::pi / 180));
}

void invert(Image& image, const Values& /*values*/) {
    for (size_t index = 0; index < image.colours.size(); ++index) {
        for (double& value : image.colours[index].values) {
            value = index < tones_of(image) ? 1 - value : -value;
        }
    }
}

}  // namespace

Plane blurred(const Plane& plane, double sigma, const std::string& border) {
    const auto blur_rows = [&](const Plane& rows) {
        const double own = sigma / rows.step_x;
        return transposed(rows.make([&](int x, int y) {
            return mean_round(rows, x, y, std::ceil(4 * own), border,
                              [&](double distance) { return bell(distance, own); });
        }));
    };
    return blur_rows(blur_rows(plane));
}

Filters core_filters() {
    return {
        {"scale", scale},
        {"crop", crop},
        {"flip", flip},
        {"blur",
         [](Image& image, const Values& values) {
             for_planes(image, 3, true,
                        [&](const Plane& plane) { return blurred(plane, values["sigma"], values["border"]); });
         }},
        {"unsharp", unsharp},
        {"laplacian", laplacian},
        {"sobel", sobel},
        {"dilate", morphology({1})},
        {"erode", morphology({-1})},
        {"open", morphology({-1, 1})},
        {"close", morphology({1, -1})},
        {"grayscale",
         [](Image& image, const Values&) {
             of_luma(image, [](const Plane& luma, int x, int y) { return luma.at(x, y); });
         }},
        {"adjust", adjust},
        {"invert", invert},
        {"threshold",
         [](Image& image, const Values& values) {
             of_luma(image, [&](const Plane& luma, int x, int y) { return decide(luma.at(x, y), values["level"]); });
         }},
    };
}

}  // namespace reference
