#include "tests/reference/conversion.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace reference {
namespace {

struct Layout {
    const AVPixFmtDescriptor& descriptor;
    bool is_float = (descriptor.flags & AV_PIX_FMT_FLAG_FLOAT) != 0;
    std::string family = descriptor.nb_components < 3                    ? "gray"
                         : (descriptor.flags & AV_PIX_FMT_FLAG_RGB) != 0 ? "rgb"
                                                                         : "yuv";
    size_t colours = family == "gray" ? 1 : 3;
    double largest = std::pow(2.0, descriptor.comp[0].depth) - 1;

    explicit Layout(const Format& format) : descriptor(*av_pix_fmt_desc_get(av_get_pix_fmt(format.name.c_str()))) {}

    [[nodiscard]] bool is_chroma(size_t index) const { return family == "yuv" && (index == 1 || index == 2); }

    /// The codes of the values 0 and 1.
    [[nodiscard]] std::pair<double, double> codes(size_t index, bool full_range) const {
        const double unit = (largest + 1) / 256;
        if (is_float) {
            return {0, 1};
        }
        if (is_chroma(index)) {
            return {128 * unit, 128 * unit + (full_range ? largest : 224 * unit)};
        }
        return full_range || index >= colours ? std::pair{0.0, largest} : std::pair{16 * unit, 235 * unit};
    }

    [[nodiscard]] Plane grid(size_t index, const Format& format) const {
        const int x = is_chroma(index) ? 1 << descriptor.log2_chroma_w : 1;
        const int y = is_chroma(index) ? 1 << descriptor.log2_chroma_h : 1;
        return {0, 0, {}, x, y, x > 1 ? format.site_x : 0, y > 1 ? format.site_y : 0};
    }
};

std::pair<double, double> shares_of(const std::string& matrix) {
    const std::map<std::string, std::pair<double, double>> shares{
        {"bt601", {0.299, 0.114}}, {"bt709", {0.2126, 0.0722}}, {"bt2020", {0.2627, 0.0593}}};
    return shares.at(matrix);
}

Triple rgb_of(Triple yuv, double red, double blue) {
    const double green = 1 - red - blue;
    return {yuv[0] + 2 * (1 - red) * yuv[2],
            yuv[0] - 2 * blue * (1 - blue) / green * yuv[1] - 2 * red * (1 - red) / green * yuv[2],
            yuv[0] + 2 * (1 - blue) * yuv[1]};
}

Triple yuv_of(Triple rgb, double red, double blue) {
    const double luma = red * rgb[0] + (1 - red - blue) * rgb[1] + blue * rgb[2];
    return {luma, 0.5 * (rgb[2] - luma) / (1 - blue), 0.5 * (rgb[0] - luma) / (1 - red)};
}

/// The source samples and weights for a sample at `position` pixels, which stands for `step` of them.
std::map<int, double> taps_for(double position, int step, int from_step, double from_site, bool nearest) {
    if (step < from_step && nearest) {
        return {{static_cast<int>(position) / from_step, 1}};
    }
    std::map<int, double> taps;
    const double centre = (position - from_site) / from_step;
    for (int index = static_cast<int>(centre) - 2; index <= centre + 2; ++index) {
        const double covered = std::min(index + 0.5, centre + 1) - std::max(index - 0.5, centre - 1);
        const double weight = step > from_step ? covered / 2 : 1 - std::abs(index - centre);
        if (weight > 0) {
            taps[index] = weight;
        }
    }
    return taps;
}

Plane regrid(const Plane& from, const Plane& grid, const Image& image, bool nearest) {
    const auto along = [&](int pixels, int Plane::* step, double Plane::* site) {
        std::vector<std::map<int, double>> taps(samples_for(pixels, grid.*step));
        for (int index = 0; auto& own : taps) {
            own = taps_for(index++ * grid.*step + grid.*site, grid.*step, from.*step, from.*site, nearest);
        }
        return taps;
    };
    const auto columns = along(image.width(), &Plane::step_x, &Plane::site_x);
    const auto rows = along(image.height(), &Plane::step_y, &Plane::site_y);
    return grid.make(static_cast<int>(columns.size()), static_cast<int>(rows.size()), [&](int x, int y) {
        double sum = 0;
        for (const auto& [row, down] : rows[y]) {
            for (const auto& [column, across] : columns[x]) {
                sum += down * across * from.at(column, row);
            }
        }
        return sum;
    });
}

std::vector<Plane> map_colours(const std::vector<Plane>& planes, const std::function<Triple(Triple)>& change) {
    std::vector<Plane> changed;
    changed.reserve(3);
    for (size_t index = 0; index < 3; ++index) {
        changed.push_back(planes[1].make([&](int x, int y) {
            return change({planes[0].at(x, y), planes[1].at(x, y), planes[2].at(x, y)}).at(index);
        }));
    }
    return changed;
}

std::vector<Plane> rgb_planes(const Image& image, bool nearest) {
    if (image.family != "yuv") {
        return image.family == "rgb" ? image.colours : std::vector(3, image.colours[0]);
    }
    return map_colours(
        {image.colours[0], regrid(image.colours[1], {}, image, nearest), regrid(image.colours[2], {}, image, nearest)},
        [&](Triple yuv) { return rgb_of(yuv, image.red_share, image.blue_share); });
}

std::vector<Plane> yuv_planes(const Image& image, const Format& to, bool nearest) {
    const std::pair<double, double> shares = shares_of(to.matrix);
    const auto encode = [&](Triple rgb) { return yuv_of(rgb, shares.first, shares.second); };
    if (image.family == "yuv" && shares.first == image.red_share) {
        return image.colours;
    }
    std::vector<Plane> planes = map_colours(rgb_planes(image, nearest), encode);
    if (image.family == "yuv") {
        // A change of matrix turns chroma where it lies.
        const auto turned = map_colours({image.colours[1], image.colours[1], image.colours[2]}, [&](Triple yuv) {
            return encode(rgb_of({0, yuv[1], yuv[2]}, image.red_share, image.blue_share));
        });
        return {planes[0], turned[1], turned[2]};
    }
    return planes;
}

void lay_on_backdrop(Image& image) {
    image.allow_colour();
    for (size_t index = 0; index < 3; ++index) {
        Plane& plane = image.colours[index];
        const Plane cover = regrid(image.alpha.value(), plane, image, false);
        const double behind = image.own_form_of(image.backdrop.value()).at(index);
        plane = plane.make([&](int x, int y) { return behind + (plane.at(x, y) - behind) * cover.at(x, y); });
    }
}

double transfer(double value, bool to_linear) {
    if (to_linear) {
        return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    }
    return value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

}  // namespace

Triple Image::own_form_of(Triple rgb) const {
    return family == "rgb" ? rgb : family == "yuv" ? yuv_of(rgb, red_share, blue_share) : yuv_of(rgb, 0.2126, 0.0722);
}

void Image::allow_colour() {
    if (family == "gray") {
        colours.resize(3, colours[0].make([](int, int) { return 0.0; }));
        family = "yuv";
    }
}

void change_rgb(Image& image, const std::function<Triple(Triple, int, int)>& change, bool to_bt709) {
    const std::vector<Plane> rgb = rgb_planes(image, false);
    image.family = image.family == "yuv" ? "yuv" : "rgb";
    std::tie(image.red_share, image.blue_share) =
        to_bt709 ? shares_of("bt709") : std::pair{image.red_share, image.blue_share};
    image.colours.assign(3, rgb[0]);
    for (size_t at = 0; at < rgb[0].values.size(); ++at) {
        const Triple colour =
            image.own_form_of(change({rgb[0].values[at], rgb[1].values[at], rgb[2].values[at]},
                                     static_cast<int>(at) % image.width(), static_cast<int>(at) / image.width()));
        for (size_t index = 0; index < 3; ++index) {
            image.colours[index].values[at] = colour.at(index);
        }
    }
}

Image decode(std::vector<Plane> codes, const Format& format) {
    const Layout layout(format);
    Image image{layout.family, {}, {}, shares_of(format.matrix).first, shares_of(format.matrix).second};
    for (size_t index = 0; index < codes.size(); ++index) {
        const auto range = layout.codes(index, format.full_range);
        Plane plane = layout.grid(index, format).make(codes[index].width, codes[index].height, [&](int x, int y) {
            return (codes[index].at(x, y) - range.first) / (range.second - range.first);
        });
        (index < layout.colours ? image.colours.emplace_back() : image.alpha.emplace()) = std::move(plane);
    }
    return image;
}

std::vector<Plane> encode(Image image, const Format& from, const Format& to, bool nearest_chroma) {
    const Layout layout(to);
    if (image.backdrop && (layout.descriptor.flags & AV_PIX_FMT_FLAG_ALPHA) == 0) {
        lay_on_backdrop(image);
    }
    if (Layout(from).is_float != layout.is_float) {
        if (image.family == "yuv") {
            image = {"rgb", rgb_planes(image, nearest_chroma), image.alpha};
        }
        for (Plane& plane : image.colours) {
            plane = plane.make([&](int x, int y) { return transfer(plane.at(x, y), layout.is_float); });
        }
    }
    std::vector<Plane> planes{image.luma()};
    if (layout.family != "gray") {
        planes = layout.family == "rgb" ? rgb_planes(image, nearest_chroma) : yuv_planes(image, to, nearest_chroma);
    }
    if ((layout.descriptor.flags & AV_PIX_FMT_FLAG_ALPHA) != 0) {
        planes.push_back(image.alpha.value_or(planes[0].make([](int, int) { return 1.0; })));
    }
    for (size_t index = 0; index < planes.size(); ++index) {
        const auto range = layout.codes(index, to.full_range);
        const Plane placed = regrid(planes[index], layout.grid(index, to), image, nearest_chroma);
        planes[index] = placed.make([&](int x, int y) {
            const double code = range.first + placed.at(x, y) * (range.second - range.first);
            return layout.is_float ? code : std::clamp(code, 0.0, layout.largest);
        });
    }
    return planes;
}

}  // namespace reference
