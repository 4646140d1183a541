#include <algorithm>
#include <cmath>

#include "tests/reference/tools.hpp"

namespace reference {
namespace {

using Painter = std::function<double(const Plane&, size_t index, int x, int y)>;

/// Alpha has the index 3.
void paint(Image& image, const Painter& value) {
    for (size_t index = 0; index < 4; ++index) {
        Plane* plane = index < image.colours.size() ? &image.colours[index]
                       : index == 3 && image.alpha  ? &*image.alpha
                                                    : nullptr;
        if (plane != nullptr) {
            *plane = plane->make([&](int x, int y) { return value(*plane, index, x, y); });
        }
    }
}

double ink(const Image& image, size_t index, Triple colour) {
    return index == 3 ? 1 : image.own_form_of(colour).at(index);
}

void overlay(Image& image, const Values& values) {
    image.allow_colour();
    const std::string anchor = values["anchor"];
    const auto start = [&](int room, int distance, bool is_far) {
        return anchor == "center" ? room / 2 + distance : is_far ? room - distance : distance;
    };
    const int left = start(image.width() - logo_side, values["x"], anchor.ends_with("right"));
    const int top = start(image.height() - logo_side, values["y"], anchor.starts_with("bottom"));
    paint(image, [&](const Plane& plane, size_t index, int x, int y) {
        double sum = 0;
        for (int part = 0; part < plane.step_x * plane.step_y; ++part) {
            const int i = std::min(x * plane.step_x + part % plane.step_x, image.width() - 1) - left;
            const int j = std::min(y * plane.step_y + part / plane.step_x, image.height() - 1) - top;
            const auto pixel =
                std::min(i, j) >= 0 && std::max(i, j) < logo_side ? logo_pixel(i, j) : std::array<int, 4>{};
            sum += mix(plane.at(x, y), ink(image, index, {pixel[0] / 255.0, pixel[1] / 255.0, pixel[2] / 255.0}),
                       pixel[3] / 255.0 * values["opacity"].get<double>());
        }
        return sum / (plane.step_x * plane.step_y);
    });
}

/// The mean over block (i, j), of `size` pixels; a sample counts by how much of it lies in the block.
double block_mean(const Plane& plane, double size, int i, int j) {
    const auto shares = [&](int block, int step) {
        std::map<int, double> all;
        for (int at = static_cast<int>(block * size / step); at * step < (block + 1) * size; ++at) {
            all[at] =
                (std::min<double>((at + 1) * step, (block + 1) * size) - std::max<double>(at * step, block * size)) /
                size;
        }
        return all;
    };
    double sum = 0;
    for (const auto& [y, down] : shares(j, plane.step_y)) {
        for (const auto& [x, across] : shares(i, plane.step_x)) {
            sum += down * across * plane.at(x, y);
        }
    }
    return sum;
}

Plane in_blocks(const Plane& plane, int size, bool is_smooth) {
    Plane blocks =
        Plane{}.make(samples_for(plane.width * plane.step_x, size), samples_for(plane.height * plane.step_y, size),
                     [&](int i, int j) { return block_mean(plane, size, i, j); });
    if (is_smooth) {
        blocks = blocks.make([&](int x, int y) {
            return (blocks.interpolate(x - 0.5, y - 0.5) + blocks.interpolate(x + 0.5, y - 0.5) +
                    blocks.interpolate(x - 0.5, y + 0.5) + blocks.interpolate(x + 0.5, y + 0.5)) /
                   4;
        });
    }
    return plane.make([&](int x, int y) {
        const double i = (x + 0.5) * plane.step_x / size;
        const double j = (y + 0.5) * plane.step_y / size;
        return is_smooth ? blocks.interpolate(i - 0.5, j - 0.5) : blocks.at(static_cast<int>(i), static_cast<int>(j));
    });
}

void mask(Image& image, const Values& values) {
    if (values["mode"] == "fill") {
        image.allow_colour();
    }
    for (size_t index = 0; index < image.colours.size() + (image.alpha ? 1 : 0); ++index) {
        Plane& plane = index < image.colours.size() ? image.colours[index] : *image.alpha;
        const auto first = [&](const char* name, int step) { return std::max(0, values[name].get<int>()) / step; };
        const int left = first("x", plane.step_x);
        const int top = first("y", plane.step_y);
        const int right =
            std::min(plane.width, samples_for(values["x"].get<int>() + values["width"].get<int>(), plane.step_x));
        const int bottom =
            std::min(plane.height, samples_for(values["y"].get<int>() + values["height"].get<int>(), plane.step_y));
        if (right <= left || bottom <= top) {
            continue;
        }
        Plane part = plane.make(right - left, bottom - top, [&](int x, int y) {
            return values["mode"] == "fill"
                       ? ink(image, index < image.colours.size() ? index : 3, colour_of(values["color"]))
                       : plane.at(left + x, top + y);
        });
        part = values["mode"] == "fill" ? part : in_blocks(part, values["size"], values["mode"] == "blur");
        plane = plane.make([&](int x, int y) {
            return x >= left && x < right && y >= top && y < bottom ? part.at(x - left, y - top) : plane.at(x, y);
        });
    }
}

void pad(Image& image, const Values& values) {
    const Plane coarsest = image.colours.back();
    const int left = values["x"].get<int>() / coarsest.step_x * coarsest.step_x;
    const int top = values["y"].get<int>() / coarsest.step_y * coarsest.step_y;
    image.allow_colour();
    const Image before = image;
    size_t index = 0;
    for_planes(image, 3, true, [&](const Plane& plane) {
        const double ground = ink(before, index++, colour_of(values["color"]));
        return plane.make(samples_for(values["width"], plane.step_x), samples_for(values["height"], plane.step_y),
                          [&](int x, int y) {
                              x -= left / plane.step_x;
                              y -= top / plane.step_y;
                              return x >= 0 && y >= 0 && x < plane.width && y < plane.height ? plane.at(x, y) : ground;
                          });
    });
}

/// Letters are the font's own business, so this only says where they may be. They have a test of their own.
void text(Image& image, const Values& values) {
    image.allow_colour();
    const int size = values["size"];
    paint(image, [&](const Plane& plane, size_t, int x, int y) {
        const bool is_near = x * plane.step_x < values["x"].get<int>() +
                                                    size * static_cast<int>(values["text"].get<std::string>().size()) &&
                             y * plane.step_y < values["y"].get<int>() + 2 * size;
        return is_near ? NAN : plane.at(x, y);
    });
}

}  // namespace

std::array<int, 4> logo_pixel(int x, int y) {
    return {x * 37 % 256, y * 59 % 256, (x * y * 11) % 256, std::clamp((x + y) * 12 - 60, 0, 255)};
}

Filters drawing_filters() {
    const auto pixelate = [](Image& image, const Values& values) {
        for_planes(image, 3, true, [&](const Plane& plane) {
            return values["size"] == 1 ? plane : in_blocks(plane, values["size"], false);
        });
    };
    return {{"overlay", overlay}, {"mask", mask}, {"pad", pad}, {"text", text}, {"pixelate", pixelate}};
}

}  // namespace reference
