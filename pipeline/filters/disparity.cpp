#include <cmath>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

constexpr std::string_view disparity_file = "filters/disparity.cl";
/// As the kernel has them.
constexpr Size tile{64, 32};

void disparity(Picture& picture, const Filter& filter) {
    const Size size{picture.size().width / 2, picture.size().height};
    if (size.width < 1) {
        throw UsageError("a picture one pixel wide has no two halves");
    }
    Graph& graph = picture.graph();
    const int range = filter.integer("range");
    const int window = filter.integer("window");
    const auto [node, gain, offset] = picture.luma().scaled();
    const Signal luma(graph, node);
    // A window's cost must fit 23 bits. Whole samples stay whole, so that equal costs stay equal.
    const double steps = 0x1p23 / (1.5 * window * window + 1) * gain;
    const double scale = steps >= 1 ? std::floor(steps) : steps;
    const auto levels_of = [&](int start, int lead) {
        const Size wider{size.width + window - 1 + lead, size.height + window - 1};
        const Signal half = luma.region(start, 0, size).region(-window / 2 - lead, -window / 2, wider, Border::reflect);
        const SheetId sheet = graph.add_sheet({wider});
        run({disparity_file, "store_levels"}, half,
            {half, half.live((-0.25 - offset) / gain), half.live((1.25 - offset) / gain), half.live(scale)}, {{sheet}});
        return sheet;
    };
    const SheetId best = graph.add_sheet({size, Sample::single, Sheet::Kind::cleared});
    run({disparity_file, "match_tile"},
        {graph, {range, divide_up(size.width, tile.width) * divide_up(size.height, tile.height)}, 0}, {},
        {.sheets = {best, levels_of(0, 0), levels_of(picture.size().width - size.width, range - 1)},
         .cost = tile.width * tile.height});
    const Signal grid(graph, size, 0);
    picture.become_grey(call({disparity_file, "best_disparity"}, grid, {grid.live(range)}, {{best}}));
    picture.alpha.reset();
}

void check_window(const Filter& filter) {
    if (filter.integer("window") % 2 == 0) {
        throw UsageError("the window's side must be odd, so that it has a centre");
    }
}

}  // namespace

std::vector<FilterType> stereo_filters() {
    return {
        {.name = "disparity",
         .summary = "Turns a side-by-side stereo frame into a half-width map of d/range, where x in the left half "
                    "matches x - d in the right",
         .parameters = {Parameter::integer("range", "d runs from 0 to one less than this", 64, 1, 256,
                                           Parameter::Change::live),
                        Parameter::integer(
                            "window", "The side of the square whose absolute differences are summed; odd", 9, 1, 31)},
         .apply = disparity,
         .example = "disparity=16",
         .check = check_window}};
}

}  // namespace vidweir
