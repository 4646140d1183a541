#include <cmath>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/polygon.hpp"
#include "pipeline/filters/stamp.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/graph/windows.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

/// The mean of each block of `size` pixels.
Signal block_means(Channel channel, int size) {
    for (const Axis axis : {Axis::y, Axis::x}) {
        const int spacing = channel.grid(axis).spacing;
        const Placement placement{2L * size, size - spacing, 2L * spacing};
        const int blocks = divide_up(along(channel.signal.size(), axis) * spacing, size);
        channel.signal = channel.signal.resampled(
            axis, std::make_shared<Resampler>(blocks, placement, windows::area(placement.ratio()), Border::reflect));
    }
    return channel.signal;
}

void pixelate(Picture& picture, const Filter& filter) {
    const int size = filter.integer("size");
    for (Channel* channel : size > 1 ? picture.channels() : std::vector<Channel*>{}) {
        Signal blocks = block_means(*channel, size).across_passes();
        for (const Axis axis : {Axis::x, Axis::y}) {
            const int spacing = channel->grid(axis).spacing;
            blocks =
                blocks.resampled(axis, std::make_shared<Resampler>(along(channel->signal.size(), axis),
                                                                   Placement{2L * spacing, spacing - size, 2L * size},
                                                                   windows::nearest(1), Border::nearest));
        }
        channel->signal = blocks;
    }
}

std::vector<Point> outline_of(const Filter& filter) {
    std::vector<Point> points;
    for (const Json& point : filter.values.value("polygon", Json::array())) {
        points.push_back({point[0], point[1]});
    }
    const double left = filter.number("x");
    const double top = filter.number("y");
    const double right = left + filter.values.value("width", 2 * max_frame_side);
    const double bottom = top + filter.values.value("height", 2 * max_frame_side);
    return points.empty() ? std::vector<Point>{{left, top}, {right, top}, {right, bottom}, {left, bottom}} : points;
}

/// Covers every sample that the outline touches, so that no part of what it hides is left in subsampled chroma.
Stencil stencil_for(std::vector<Point> outline, const Channel& channel, double ink) {
    for (Point& point : outline) {
        point = {point.x / channel.x.spacing, point.y / channel.y.spacing};
    }
    const std::vector<std::vector<Span>> rows = cells_touched(outline, channel.signal.size());
    Span across;
    Span down;
    for (int y = 0; y < count_of(rows); ++y) {
        for (const Span run : rows[y]) {
            across = across.joined(run);
            down = down.joined({y, y + 1});
        }
    }
    const bool rows_differ = !std::all_of(rows.begin() + down.begin, rows.begin() + down.end,
                                          [&](const auto& row) { return row == rows[down.begin]; });
    Stencil stencil({across.begin, down.begin, {across.end - across.begin, down.end - down.begin}}, rows_differ);
    for (int y = down.begin; y < (rows_differ ? down.end : std::min(down.end, down.begin + 1)); ++y) {
        for (const Span run : rows[y]) {
            for (int x = run.begin; x < run.end; ++x) {
                stencil.set(x, y, 1, ink);
            }
        }
    }
    return stencil;
}

/// Means of blocks that start at the area's corner, and nothing finer.
Signal coarsened(const Channel& channel, const Rectangle& area, int size, bool is_smooth) {
    Signal blocks = block_means({channel.signal.region(area.x, area.y, area.size), channel.x, channel.y}, size);
    for (const int down : is_smooth ? std::vector{0, 1} : std::vector<int>{}) {
        blocks = (blocks.at(down - 1, -down) + blocks * 2 + blocks.at(1 - down, down)) / 4;
    }
    const Stored stored = in_memory(blocks);
    const Signal& grid = channel.signal;
    const double block = size;
    return stored.decode(call({"filters/stamps.cl", "from_blocks"}, grid,
                              {grid.live(channel.x.spacing / block), grid.live(channel.y.spacing / block)},
                              {{stored.sheet}, {area.x, area.y, is_smooth ? 1 : 0}}));
}

void mask(Picture& picture, const Filter& filter) {
    std::vector<Point> outline = outline_of(filter);
    std::ranges::transform(outline, outline.begin(), picture.from_reference);
    const Colour colour = colour_named(filter.text("color")).value();
    const std::string mode = filter.text("mode");
    const double growth = std::hypot(picture.from_reference.down.x, picture.from_reference.down.y);
    const int size = filter.has("size")
                         ? std::clamp(static_cast<int>(std::lround(filter.number("size") * growth)), 2, 1024)
                         : std::max(8, round_up(picture.size().height / 24, 2));
    allow_colour(picture, mode == "fill" && !colour.is_grey());
    const Palette palette(picture);
    size_t index = 0;
    for (Channel* channel : picture.channels()) {
        const Stencil stencil = stencil_for(outline, *channel, palette.value(index++, colour));
        if (mode == "fill") {
            channel->signal = stencil.lay_on(channel->signal);
        } else if (stencil.area().size.width > 0) {
            channel->signal =
                stencil.lay_on(channel->signal, coarsened(*channel, stencil.area(), size, mode == "blur"));
        }
    }
}

void check_mask(const Filter& filter) {
    const Json polygon = filter.values.value("polygon", Json());
    constexpr size_t most_points = 1000;
    if (!polygon.is_null() && (polygon.size() < 3 || polygon.size() > most_points || polygon[0].size() != 2)) {
        throw UsageError("a polygon is from 3 to {} points, such as [[0,0],[90,0],[0,60]] or '0 0;90 0;0 60'",
                         most_points);
    }
    if (!polygon.is_null() && (filter.has("width") || filter.has("height"))) {
        throw UsageError("give a polygon, or a width and a height, but not both");
    }
    if (filter.has("reference_width") != filter.has("reference_height")) {
        throw UsageError("give both reference_width and reference_height, or neither");
    }
}

}  // namespace

std::vector<FilterType> hiding_filters() {
    constexpr auto live = Parameter::Change::live;
    const auto pixels = [](const char* name, const char* summary, Json fallback, int least) {
        return Parameter::integer(name, summary, std::move(fallback), least, max_frame_side, live);
    };
    return {
        {.name = "mask",
         .summary = "Hides a region, and stays on that part of the scene if the camera's resolution changes",
         .parameters =
             {pixels("x", "The left edge", 0, -max_frame_side), pixels("y", "The top edge", 0, -max_frame_side),
              pixels("width", "Without it, as far as the right edge", {}, 1).also({"w"}),
              pixels("height", "Without it, as far as the bottom edge", {}, 1).also({"h"}),
              Parameter::choice(
                  "mode", "Only fill leaves nothing at all to be seen. With the others, moving the region may compile",
                  {"fill", "pixelate", "blur"}),
              Parameter::of_kind(Parameter::Kind::numbers, "polygon",
                                 "In place of the rectangle: a row of x and y for each corner")
                  .changing(live),
              Parameter::of_kind(Parameter::Kind::colour, "color", "Of the fill, which is always opaque", "black")
                  .changing(live),
              Parameter::integer(
                  "size", "Of the blocks that pixelate and blur average; without it, a 24th of the picture's height",
                  {}, 2, 1024),
              pixels("reference_width", "The camera's width for which the region is given; filled in when it is set",
                     {}, 1),
              pixels("reference_height", "The same for its height", {}, 1)},
         .apply = mask,
         .example = "mask=200:80:240:200",
         .known_as = {"drawbox", "delogo", "privacy"},
         .check = check_mask},
        {.name = "pixelate",
         .summary = "Replaces each square block with its mean",
         .parameters = {Parameter::integer("size", "In pixels", 16, 1, 1024).also({"width", "w"})},
         .apply = pixelate,
         .known_as = {"pixelize", "mosaic"}},
    };
}

}  // namespace vidweir
