#include "pipeline/filters/warp.hpp"

#include <cmath>
#include <numbers>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/graph/windows.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

constexpr std::string_view warp_file = "filters/warps.cl";
constexpr double degree = std::numbers::pi / 180;

/// The x and y of the sample that each of a channel's shows, and how far that is within the picture.
std::vector<Signal> sample_positions(const Channel& channel, Size picture,
                                     const std::function<Positions(const Positions&)>& source_of, bool is_costly) {
    // A large picture's positions change so smoothly that a cubic through those of every few rows gives the rest.
    const Size size = channel.signal.size();
    const int step = is_costly && size.height >= 512 ? 8 : 1;
    const int lead = step > 1 ? 1 : 0;
    const Signal grid(channel.signal.graph(), {size.width, divide_up(size.height, step) + 3 * lead}, 0);
    const auto first = [](Grid it) { return (it.site + 1) / 2.0; };
    const auto settled = [](const Signal& it) { return Signal(it.graph(), it.node()); };
    const auto in_samples = [&](const Signal& pixels, Grid it) {
        const Signal samples = settled((pixels - first(it)) / it.spacing);
        return step == 1
                   ? samples
                   : samples.resampled(Axis::y, std::make_shared<Resampler>(size.height, Placement{1, step, step},
                                                                            windows::bicubic(1), Border::nearest));
    };
    const Positions source =
        source_of({settled(grid.coordinate(Axis::x) * channel.x.spacing + first(channel.x)),
                   settled((grid.coordinate(Axis::y) - lead) * (step * channel.y.spacing) + first(channel.y))});
    const Signal x = in_samples(source.x, channel.x);
    const Signal y = in_samples(source.y, channel.y);
    const auto middle = [&](int length, Grid it) { return x.live((length / 2.0 - first(it)) / it.spacing); };
    const auto half = [&](int length, Grid it) { return x.live(length / 2.0 / it.spacing); };
    return {
        x, y,
        call({warp_file, "depth_within"}, {x, y, middle(picture.width, channel.x), middle(picture.height, channel.y),
                                           half(picture.width, channel.x), half(picture.height, channel.y)})};
}

void perspective(Picture& picture, const Filter& filter) {
    const double width = picture.size().width;
    const double height = picture.size().height;
    const auto corner = [&](char index, double x, double y) {
        return Point{filter.values.value(std::string{'x', index}, x), filter.values.value(std::string{'y', index}, y)};
    };
    const Point origin = corner('0', 0, 0);
    const Point right = corner('1', width, 0);
    const Point below = corner('2', 0, height);
    const Point far = corner('3', width, height);
    // The divisor is 1 at the origin. These are its values at the two corners beside that.
    const auto area = [&](Point a, Point b) { return (a.x - far.x) * (b.y - far.y) - (b.x - far.x) * (a.y - far.y); };
    const double at_right = area(origin, below) / area(right, below);
    const double at_below = area(right, origin) / area(right, below);
    if (std::abs(area(right, below)) < 1e-6 || std::min({at_right, at_below, at_right + at_below - 1}) < 1e-3) {
        throw UsageError("the corners do not make a convex shape; give top left, top right, bottom left, bottom right");
    }
    warp(picture, false, [&](const Positions& at) {
        const auto blend = [&](double first, double second, double third) {
            return at.weighed((second * at_right - first) / width, (third * at_below - first) / height, first);
        };
        const auto source =
            call_for_three({warp_file, "projected"},
                           {blend(origin.x, right.x, below.x), blend(origin.y, right.y, below.y), blend(1, 1, 1)});
        return Positions{source[0], source[1]};
    });
    picture.is_warped_by_pixels = true;
}

/// From a ray of the view to the same ray as the lens sees it; x is right, y down and z ahead.
std::array<double, 3> turned(std::array<double, 3> ray, const Filter& filter) {
    const auto turn = [&](size_t from, size_t towards, double angle) {
        const double along = ray.at(from);
        ray.at(from) = along * std::cos(angle) - ray.at(towards) * std::sin(angle);
        ray.at(towards) = along * std::sin(angle) + ray.at(towards) * std::cos(angle);
    };
    turn(1, 2, filter.number("tilt") * degree);
    filter.text("mount") == "wall" ? turn(2, 0, filter.number("pan") * degree)
                                   : turn(0, 1, filter.number("pan") * degree);
    return ray;
}

void lens(Picture& picture, const Filter& filter) {
    // Distances are in heights of a pixel.
    const double shape = picture.pixel_shape();
    const Point centre{picture.size().width / 2.0, picture.size().height / 2.0};
    warp(picture, true, [&](const Positions& at) {
        const auto from_centre = [&](const std::array<Signal, 3>& offset, double unit) {
            const Positions source{offset[0], offset[1]};
            return Positions{source.weighed(unit / shape, 0, centre.x), source.weighed(0, unit, centre.y)};
        };
        if (!filter.has("fov")) {
            const double unit = std::hypot(centre.x * shape, centre.y);
            return from_centre(call_for_three({warp_file, "radially_moved"},
                                              {at.weighed(shape / unit, 0, -centre.x * shape / unit),
                                               at.weighed(0, 1 / unit, -centre.y / unit),
                                               at.x.live(filter.number("k1")), at.x.live(filter.number("k2"))}),
                               unit);
        }
        const double focal = centre.x * shape * filter.number("zoom");
        const auto across = turned({shape / focal, 0, 0}, filter);
        const auto down = turned({0, 1 / focal, 0}, filter);
        const auto corner = turned({-centre.x * shape / focal, -centre.y / focal, 1}, filter);
        const auto ray = [&](size_t axis) { return at.weighed(across.at(axis), down.at(axis), corner.at(axis)); };
        const double diameter = 2 * std::min(centre.x * shape, centre.y) * filter.number("diameter");
        return from_centre(call_for_three({warp_file, "through_fisheye"}, {ray(0), ray(1), ray(2)}),
                           diameter / (filter.number("fov") * degree));
    });
}

void check_lens(const Filter& filter) {
    if (filter.has("fov") && (filter.number("k1") != 0 || filter.number("k2") != 0)) {
        throw UsageError("k1 and k2 are for ordinary lenses and fov for a fisheye; give one or the other");
    }
    if (!filter.has("fov") && (filter.number("pan") != 0 || filter.number("tilt") != 0 || filter.number("zoom") != 1)) {
        throw UsageError("pan, tilt and zoom are for a fisheye; give its fov too");
    }
}

std::vector<Parameter> corner_parameters() {
    std::vector<Parameter> corners;
    for (const char* corner : {"top left", "top right", "bottom left", "bottom right"}) {
        for (const char axis : {'x', 'y'}) {
            corners.push_back(Parameter::number(
                fmt::format("{}{}", axis, corners.size() / 2),
                fmt::format("Of the point that becomes the {} corner; without it, the picture's own", corner), {},
                -max_frame_side, 2 * max_frame_side));
        }
    }
    return corners;
}

}  // namespace

Signal Positions::weighed(double across, double down, double constant) const {
    return call({warp_file, "weigh_position"}, {x, y, x.live(across), x.live(down), x.live(constant)});
}

void warp(Picture& picture, bool is_costly, const std::function<Positions(const Positions&)>& source_of) {
    const Size size = picture.size();
    // U and V share their positions, and so do R, G and B.
    std::vector<Signal> arguments;
    std::optional<std::pair<Grid, Grid>> arguments_for;
    for (Channel* channel : picture.channels()) {
        const Signal grid = channel->signal.constant(0);
        if (std::exchange(arguments_for, std::pair{channel->x, channel->y}) != std::pair{channel->x, channel->y}) {
            arguments = sample_positions(*channel, size, source_of, is_costly);
        }
        const Stored source = in_memory(channel->signal);
        channel->signal = source.decode(call({warp_file, "sampled"}, grid,
                                             {arguments[0], arguments[1], arguments[2], grid.live(source.encode(0))},
                                             {{source.sheet}}));
    }
    ++picture.warps;
}

std::vector<FilterType> warp_filters() {
    return {
        {.name = "perspective",
         .summary = "Stretches what lies between four corners over the whole picture",
         .parameters = corner_parameters(),
         .apply = perspective,
         .example = "perspective=x0=120:y0=40:y1=-60:x2=-80",
         .known_as = {"keystone"}},
        {.name = "lens",
         .summary = "Straightens a lens's distortion, or takes a flat view out of a fisheye picture",
         .parameters =
             {Parameter::number("k1",
                                "A point at r, where the corners are at 1, shows the one at r (1 + k1 r² + k2 r⁴); "
                                "below 0 mends a barrel",
                                0, -1, 1),
              Parameter::number("k2", "See k1", 0, -1, 1),
              Parameter::number("fov", "With it, the lens is an equidistant fisheye of so many degrees", {}, 10, 360),
              Parameter::number("pan", "Degrees to the right", 0, -180, 180).also({"yaw"}),
              Parameter::number("tilt", "Degrees up", 0, -180, 180).also({"pitch"}),
              Parameter::number("zoom", "At 1 the view is 90 degrees wide", 1, 0.1, 20),
              Parameter::number("diameter", "Of the fisheye's circle, in shorter sides of the picture", 1, 0.1, 4),
              Parameter::choice("mount", "On a ceiling, pan turns about the lens's own axis", {"wall", "ceiling"})
                  .changing(Parameter::Change::live)},
         .apply = lens,
         .example = "lens=k1=-0.3:k2=0.05",
         .known_as = {"lenscorrection", "v360", "fisheye", "lensfun"},
         .check = check_lens},
    };
}

}  // namespace vidweir
