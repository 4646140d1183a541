#include "pipeline/filters/measuring.hpp"

#include <cmath>

#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/colour.hpp"

namespace vidweir {

Parameter draw_parameter() {
    return Parameter::boolean("draw", "Whether what it finds is marked on the picture", false);
}

SheetId begin_report(Picture& picture, int count) {
    return *(picture.measured = picture.graph().add_sheet({{count, 1}, Sample::single, Sheet::Kind::cleared}));
}

Signal once(const Picture& picture) {
    return {picture.graph(), {1, 1}, 0};
}

void mark_points(Picture& picture, const Filter& filter, int count, int arm) {
    if (filter.values.at("draw") == false) {
        return;
    }
    Graph& graph = picture.graph();
    const SheetId marks = graph.add_sheet({picture.size(), Sample::byte, Sheet::Kind::cleared});
    const int thickness = 1 + picture.size().height / 360;
    run({"filters/marking.cl", arm > 0 ? "mark_crosses" : "mark_box"}, {graph, {arm > 0 ? count : 1, 1}, 0}, {},
        {{marks, picture.measured.value()}, {arm * thickness, thickness}});
    const Channel unmarked{load(graph, marks) * -1 + 1};
    allow_colour(picture, true);
    const Palette palette(picture);
    size_t index = 0;
    for (Channel* channel : picture.channels()) {
        const Signal kept = regrid(unmarked, channel->x, channel->y, picture.size(), ChromaUpsampling::bilinear).signal;
        channel->signal =
            call(basics::over_backdrop, {channel->signal, kept, kept.live(palette.value(index++, {0, 1, 0}))});
    }
}

Json point_in(std::span<const float> numbers, size_t index) {
    const auto part = [&](size_t axis) {
        return numbers[3 * index + 2] > 0 ? Json(std::round(numbers[3 * index + axis] * 1e3) / 1e3) : Json();
    };
    return {{"x", part(0)}, {"y", part(1)}};
}

}  // namespace vidweir
