#include <cmath>

#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"

namespace vidweir {
namespace {

/// Takes `run`, the extreme of `from` samples to each side, to that of `to` samples. Runs that touch or overlap are
/// joined, so the cost grows with the logarithm of the radius.
Signal widen(Signal run, Axis axis, int from, int to, Snippet extreme) {
    constexpr int joins_at_once = 3;
    while (from < to) {
        const Signal source = run;
        const int length = 2 * from + 1;
        int offset = 0;
        for (int join = 0; join < joins_at_once && from + offset < to; ++join) {
            offset = std::min(offset + length, to - from);
            for (const int side : {-offset, offset}) {
                run = call(extreme, {run, axis == Axis::x ? source.at(side, 0) : source.at(0, side)});
            }
        }
        from += offset;
    }
    return run;
}

Signal over_disk(const Signal& source, Size spacing, int radius, Snippet extreme) {
    Signal result = source;
    Signal run = source;
    int half_width = 0;
    for (int dy = radius / spacing.height; dy >= 0; --dy) {
        const int rise = dy * spacing.height;
        const int wanted = static_cast<int>(std::sqrt(radius * radius - rise * rise)) / spacing.width;
        run = widen(run, Axis::x, std::exchange(half_width, wanted), wanted, extreme);
        result = call(extreme, {result, dy == 0 ? run : call(extreme, {run.at(0, -dy), run.at(0, dy)})});
    }
    return result;
}

Signal over_shape(const Channel& channel, const Filter& filter, Snippet extreme) {
    const int radius = filter.integer("radius");
    const std::string shape = filter.text("shape");
    return channel.signal.unscaled([&](const Signal& source) {
        if (shape == "disk") {
            return over_disk(source, {channel.x.spacing, channel.y.spacing}, radius, extreme);
        }
        const Signal down = widen(source, Axis::y, 0, radius / channel.y.spacing, extreme);
        const Signal across = widen(shape == "square" ? down : source, Axis::x, 0, radius / channel.x.spacing, extreme);
        return shape == "square" ? across : call(extreme, {down, across});
    });
}

FilterType morphology(const std::string& name, std::string summary, std::vector<Snippet> steps,
                      std::vector<std::string> known_as) {
    return {name,
            std::move(summary),
            {Parameter::integer("radius", "In pixels", 1, 0, 64),
             Parameter::choice("shape", "The neighbourhood", {"square", "cross", "disk"})},
            [steps = std::move(steps)](Picture& picture, const Filter& filter) {
                for (Channel& channel : picture.colours) {
                    for (const Snippet extreme : steps) {
                        channel.signal = over_shape(channel, filter, extreme);
                    }
                }
            },
            name + "=4:disk",
            std::move(known_as)};
}

}  // namespace

std::vector<FilterType> morphology_filters() {
    return {
        morphology("dilate", "The maximum of each neighbourhood", {basics::greatest}, {"dilation", "morpho"}),
        morphology("erode", "The minimum of each neighbourhood", {basics::least}, {"erosion"}),
        morphology("open", "Erodes, then dilates: removes small bright things", {basics::least, basics::greatest}, {}),
        morphology("close", "Dilates, then erodes: fills small dark gaps", {basics::greatest, basics::least}, {}),
    };
}

}  // namespace vidweir
