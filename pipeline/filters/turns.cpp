#include <cmath>
#include <numbers>

#include "pipeline/filters/automatic.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/warp.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/graph/windows.hpp"

namespace vidweir {
namespace {

/// Moves the samples as they are stored, which is several times faster than as floats.
Signal turned_in_memory(const Signal& signal, Orientation turn) {
    constexpr int block = 16;
    Graph& graph = signal.graph();
    const Stored source = in_memory(signal);
    const Size size = turn.transposes ? Size{signal.size().height, signal.size().width} : signal.size();
    const SheetId target = graph.add_sheet({size, graph.sheet(source.sheet).sample});
    run({"filters/turns.cl", turn.transposes ? "transpose" : "mirror"},
        {graph,
         turn.transposes ? Size{size.width, divide_up(size.height, block)}
                         : Size{divide_up(size.width, 4), size.height},
         0},
        {},
        {.sheets = {target, source.sheet},
         .numbers = {turn.flips_x ? 1 : 0, turn.flips_y ? 1 : 0},
         .cost = turn.transposes ? block : 4});
    return source.decode(load(graph, target));
}

Signal turned(Signal signal, Orientation turn) {
    if (turn.transposes || (turn.flips_x && is_in_memory(signal))) {
        return turned_in_memory(signal, turn);
    }
    for (const auto& [axis, flips] : {std::pair{Axis::y, turn.flips_y}, {Axis::x, turn.flips_x}}) {
        const int length = along(signal.size(), axis);
        if (flips) {
            signal = signal.resampled(axis, std::make_shared<Resampler>(length, Placement{-1, length - 1},
                                                                        windows::nearest(1), Border::reflect));
        }
    }
    return signal;
}

void flip(Picture& picture, const Filter& filter) {
    turn_picture(picture, {false, filter.text("direction") != "vertical", filter.text("direction") != "horizontal"});
}

void rotate(Picture& picture, const Filter& filter) {
    const double quarters = filter.number("degrees") / 90;
    if (quarters == std::floor(quarters)) {
        const int count = static_cast<int>(quarters + 4) % 4;
        return turn_picture(picture, {count % 2 == 1, count == 1 || count == 2, count >= 2});
    }
    const double cosine = std::cos(quarters * std::numbers::pi / 2);
    const double sine = std::sin(quarters * std::numbers::pi / 2);
    const Point centre{picture.size().width / 2.0, picture.size().height / 2.0};
    const Mapping back =
        Mapping::shift(-centre.x, -centre.y)
            .then({{cosine, -sine * picture.pixel_shape()}, {sine / picture.pixel_shape(), cosine}, centre});
    warp(picture, false, [&](const Positions& at) {
        return Positions{at.weighed(back.right.x, back.down.x, back.origin.x),
                         at.weighed(back.right.y, back.down.y, back.origin.y)};
    });
    // This is the one warp that a mapping can tell.
    --picture.warps;
    picture.note_move(back.inverse());
}

}  // namespace

void turn_picture(Picture& picture, Orientation orientation) {
    for (Channel* channel : picture.channels()) {
        channel->signal = turned(channel->signal, orientation);
        // Samples are only moved, so chroma keeps the siting that it is said to have.
        if (orientation.transposes && channel->x.spacing != channel->y.spacing) {
            std::swap(channel->x, channel->y);
        }
    }
    if (orientation.transposes) {
        picture.note_move({{0, 1}, {1, 0}});
        if (picture.pixel_aspect.numerator > 0) {
            std::swap(picture.pixel_aspect.numerator, picture.pixel_aspect.denominator);
        }
    }
    const Point end{orientation.flips_x ? picture.size().width : 0.0,
                    orientation.flips_y ? picture.size().height : 0.0};
    picture.note_move({{orientation.flips_x ? -1.0 : 1, 0}, {0, orientation.flips_y ? -1.0 : 1}, end});
}

std::vector<FilterType> turn_filters() {
    return {
        {.name = "flip",
         .summary = "Mirrors the picture",
         .parameters = {Parameter::choice("direction", "horizontal swaps left and right",
                                          {"horizontal", "vertical", "both"})},
         .apply = flip,
         .known_as = {"hflip", "vflip"}},
        {.name = "rotate",
         .summary = "Turns the picture. Quarter turns are exact and swap its sides; others keep its size",
         .parameters = {Parameter::number("degrees", "Clockwise", 90, -360, 360, Parameter::Change::banded)
                            .also({"angle", "a", "dir"})},
         .apply = rotate,
         .example = "rotate=12",
         .known_as = {"transpose"}},
    };
}

}  // namespace vidweir
