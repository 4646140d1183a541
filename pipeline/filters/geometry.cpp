#include "pipeline/filters/geometry.hpp"

#include <cmath>
#include <numeric>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/colour.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/graph/windows.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

Window window_named(const std::string& method, double ratio) {
    static const std::map<std::string, Window (*)(double)> windows{{"bicubic", windows::bicubic},
                                                                   {"bilinear", windows::bilinear},
                                                                   {"lanczos", windows::lanczos},
                                                                   {"area", windows::area},
                                                                   {"nearest", windows::nearest}};
    return windows.at(method)(ratio);
}

void resample(Channel& channel, Axis axis, int length, Placement placement, const Window& window) {
    const int samples = divide_up(length, channel.grid(axis).spacing);
    channel.signal =
        channel.signal.resampled(axis, std::make_shared<Resampler>(samples, placement, window, Border::reflect));
}

void scale_along(Channel& channel, Axis axis, int64_t from, int64_t to, const std::string& method) {
    if (from != to) {
        const auto [spacing, site] = channel.grid(axis);
        const Placement placement{from * 2 * spacing, (site + 1) * (from - to), to * 2 * spacing};
        resample(channel, axis, static_cast<int>(to), placement, window_named(method, placement.ratio()));
    }
}

/// A side that is left out or -1 keeps the shape; -2 does too, at an even length.
int side_length(int wanted, int other_wanted, int length, int other_length) {
    if (wanted > 0) {
        return wanted;
    }
    const int multiple = -wanted;
    const double exact = static_cast<double>(other_wanted) * length / other_length;
    return std::max(1, static_cast<int>(std::lround(exact / multiple))) * multiple;
}

void scale(Picture& picture, const Filter& filter) {
    const Size from = picture.size();
    const int width = filter.integer("width");
    const int height = filter.integer("height");
    const Size to{side_length(width, height, from.width, from.height),
                  side_length(height, width, from.height, from.width)};
    if (to.width > max_frame_side || to.height > max_frame_side) {
        throw UsageError("the result would be {}x{}; each side can be at most {}", to.width, to.height, max_frame_side);
    }
    const Ratio aspect = picture.pixel_aspect;
    scale_picture(picture, to, filter.text("method"));
    if (width < 0 || height < 0) {
        // The shape was kept to the nearest pixel, which is no reason to call the pixels oblong.
        picture.pixel_aspect = aspect;
    }
}

void check_scale(const Filter& filter) {
    if (filter.integer("width") == 0 || filter.integer("height") == 0) {
        throw UsageError("a side of 0 is not allowed; give a size, or -1 to keep the shape");
    }
    if (filter.integer("width") < 0 && filter.integer("height") < 0) {
        throw UsageError("scale needs a width or a height, such as scale=1280:720");
    }
}

void crop(Picture& picture, const Filter& filter) {
    const Size from = picture.size();
    const Size to{filter.values.value("width", from.width - filter.values.value("x", 0)),
                  filter.values.value("height", from.height - filter.values.value("y", 0))};
    const int x = filter.values.value("x", std::max(0, from.width - to.width) / 2);
    const int y = filter.values.value("y", std::max(0, from.height - to.height) / 2);
    if (to.width < 1 || to.height < 1 || x + to.width > from.width || y + to.height > from.height) {
        throw UsageError("{}x{} at {},{} does not fit in the {}x{} picture; make it smaller or move it",
                         std::max(1, to.width), std::max(1, to.height), x, y, from.width, from.height);
    }
    picture.note_move(Mapping::shift(-x, -y));
    for (Channel* channel : picture.channels()) {
        for (const auto& [axis, start] : {std::pair{Axis::x, x}, {Axis::y, y}}) {
            const int spacing = channel->grid(axis).spacing;
            const int length = along(to, axis);
            if (start % spacing != 0) {
                // The cut falls between two chroma samples.
                resample(*channel, axis, length, {spacing, start, spacing}, windows::bilinear(1));
            } else {
                const Size size = resized(channel->signal.size(), axis, divide_up(length, spacing));
                const int offset = start / spacing;
                channel->signal =
                    channel->signal.region(axis == Axis::x ? offset : 0, axis == Axis::y ? offset : 0, size);
            }
        }
    }
}

Signal framed(const Signal& signal, int left, int top, Size size, double ground) {
    Graph& graph = signal.graph();
    const auto [node, gain, offset] = signal.scaled();
    const double level = (ground - offset) / gain;
    if (const Sample sample = is_in_memory(signal) ? graph.sheet(in_memory(signal).sheet).sample : Sample::single;
        sample != Sample::single && std::abs(level - std::round(level)) < 1e-6 && level >= 0 &&
        level < 1 << (8 * bytes_of(sample))) {
        // Samples that are only moved need not become floats.
        const SheetId target = graph.add_sheet({size, sample});
        run({"filters/turns.cl", "put_on_ground"}, {graph, {divide_up(size.width, 4), size.height}, 0}, {},
            {.sheets = {target, in_memory(signal).sheet},
             .numbers = {left, top, static_cast<int>(std::lround(level))},
             .cost = 4});
        return load(graph, target) * gain + offset;
    }
    const Signal wide = Signal(graph, node).region(-left, -top, size);
    return call({"filters/basics.cl", "framed"}, wide, {wide, wide.live(level)},
                {{}, {left, top, left + signal.size().width, top + signal.size().height}}) *
               gain +
           offset;
}

/// Puts the picture at (x, y) in one of `size`. Subsampled chroma goes to the sample that holds that pixel.
void frame_picture(Picture& picture, int x, int y, Size size, const Colour& ground) {
    allow_colour(picture, !ground.is_grey());
    const Palette palette(picture);
    size_t index = 0;
    for (Channel* channel : picture.channels()) {
        const Size samples{divide_up(size.width, channel->x.spacing), divide_up(size.height, channel->y.spacing)};
        const double value = index < picture.colours.size() ? palette.value(index++, ground) : ground.alpha;
        channel->signal = framed(channel->signal, x / channel->x.spacing, y / channel->y.spacing, samples, value);
    }
    picture.note_move(Mapping::shift(x, y));
}

void pad(Picture& picture, const Filter& filter) {
    const Size from = picture.size();
    const Size to{filter.values.value("width", from.width), filter.values.value("height", from.height)};
    const auto start = [&](const char* name, Axis axis) {
        const int spacing = picture.colours.back().grid(axis).spacing;
        return filter.values.value(name, std::max(0, along(to, axis) - along(from, axis)) / 2) / spacing * spacing;
    };
    const int x = start("x", Axis::x);
    const int y = start("y", Axis::y);
    if (x + from.width > to.width || y + from.height > to.height) {
        throw UsageError("the {}x{} picture at {},{} does not fit in {}x{}; make that larger", from.width, from.height,
                         x, y, to.width, to.height);
    }
    frame_picture(picture, x, y, to, colour_named(filter.text("color")).value());
}

}  // namespace

void scale_picture(Picture& picture, Size size, const std::string& method) {
    const Size from = picture.size();
    // Columns cost more than rows to resample, so they are done where there are fewer rows.
    const auto order = size.height > from.height ? std::array{Axis::x, Axis::y} : std::array{Axis::y, Axis::x};
    for (Channel* channel : picture.channels()) {
        for (const Axis axis : order) {
            scale_along(*channel, axis, along(from, axis), along(size, axis), method);
        }
    }
    picture.note_move(Mapping::stretch(from, size));
    picture.pixel_aspect = simplified({picture.pixel_aspect.numerator * from.width * size.height,
                                       picture.pixel_aspect.denominator * from.height * size.width});
}

void fit_picture(Picture& picture, Size size, Ratio pixel_aspect) {
    const auto shape = [](Size it, Ratio pixel) {
        return (pixel.numerator > 0 ? pixel.value() : 1) * it.width / it.height;
    };
    const double wider = shape(picture.size(), picture.pixel_aspect) / shape(size, pixel_aspect);
    // A multiple of four, so that the bars end on chroma samples. Nobody sees a stretch of 2%.
    const auto bars = [](int side, double share) {
        return share > 0.98 ? 0 : static_cast<int>(side * (1 - share)) / 4 * 4;
    };
    const Size margin{bars(size.width, wider) / 2, bars(size.height, 1 / wider) / 2};
    scale_picture(picture, {size.width - 2 * margin.width, size.height - 2 * margin.height}, "bicubic");
    picture.pixel_aspect = pixel_aspect;
    if (margin != Size{}) {
        frame_picture(picture, margin.width, margin.height, size, {0, 0, 0, 0});
    }
}

std::vector<FilterType> geometry_filters() {
    const auto side = [](const char* name, const char* summary, Json fallback, int minimum) {
        return Parameter::integer(name, summary, std::move(fallback), minimum, max_frame_side).also({{name[0]}});
    };
    return {
        {"scale",
         "Resizes the picture",
         {side("width", "In pixels; -1 keeps the shape, and -2 keeps it at an even size", -1, -2),
          side("height", "In pixels; -1 keeps the shape, and -2 keeps it at an even size", -1, -2),
          Parameter::choice("method", "bicubic is Catmull-Rom, and lanczos has three lobes",
                            {"bicubic", "bilinear", "lanczos", "area", "nearest"})
              .also({"flags"})},
         scale,
         "scale=160:90",
         {"zscale", "resize"},
         check_scale},
        {"crop",
         "Cuts out a rectangle",
         {side("width", "In pixels; without it, as far as the right edge", {}, 1),
          side("height", "In pixels; without it, as far as the bottom edge", {}, 1),
          Parameter::integer("x", "The left edge; without it, centred", {}, 0, max_frame_side - 1),
          Parameter::integer("y", "The top edge; without it, centred", {}, 0, max_frame_side - 1)},
         crop,
         "crop=320:180"},
        {"pad",
         "Puts the picture on a larger ground",
         {side("width", "In pixels; without it, as the picture's", {}, 1),
          side("height", "In pixels; without it, as the picture's", {}, 1),
          Parameter::of_kind(Parameter::Kind::colour, "color", "Of the ground", "black"),
          Parameter::integer("x", "The picture's left edge, rounded down to a chroma sample; without it, centred", {},
                             0, max_frame_side - 1),
          Parameter::integer("y", "The same for its top edge", {}, 0, max_frame_side - 1)},
         pad,
         "pad=800:500:teal"},
    };
}

}  // namespace vidweir
