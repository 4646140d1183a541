#include <cmath>

#include "pipeline/filters/assets.hpp"
#include "pipeline/filters/automatic.hpp"
#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/colour.hpp"
#include "pipeline/filters/cube_file.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/graph/windows.hpp"

namespace vidweir {
namespace {

constexpr std::string_view grading_file = "filters/grading.cl";

void lut(Picture& picture, const Filter& filter) {
    constexpr double video_black = 64 / 1023.0;
    constexpr double video_span = 876 / 1023.0;
    const auto& tables = filter.loaded<CubeFile>();
    through_rgb(picture, [&](std::vector<Signal> rgb) {
        const auto position = [&](const CubeFile::Table& table, size_t index) {
            return (rgb[index] - table.least.at(index)) *
                   ((table.size - 1) / (table.most.at(index) - table.least.at(index)));
        };
        for (size_t index = 0; index < 3; ++index) {
            rgb[index] = tables.takes_video_range ? rgb[index] * video_span + video_black : rgb[index];
            if (tables.curves.size > 0) {
                rgb[index] = call({grading_file, "along_curve"}, rgb[index], {position(tables.curves, index)},
                                  {{table_of(picture.graph(), tables.curve_values.at(index))}});
            }
        }
        std::array result{rgb[0], rgb[1], rgb[2]};
        if (tables.cube.size > 0) {
            result = call_for_three({grading_file, "within_cube"},
                                    {position(tables.cube, 0), position(tables.cube, 1), position(tables.cube, 2)},
                                    Extras{{table_of(picture.graph(), tables.cube_values)}, {tables.cube.size}});
        }
        for (Signal& colour : result) {
            colour = tables.gives_video_range ? (colour - video_black) / video_span : colour;
        }
        return result;
    });
}

void chromakey(Picture& picture, const Filter& filter) {
    Picture yuv = picture;
    yuv.become_yuv(picture.family == Family::yuv ? picture.matrix : Matrix::bt709, ChromaUpsampling::bilinear);
    const Colour key = colour_named(filter.text("color")).value();
    Channel alpha = yuv.colours[1];
    const Signal& u = alpha.signal;
    alpha.signal =
        call({grading_file, "unkeyed"},
             {u, yuv.colours[2].signal, u.live(Palette(yuv).value(1, key)), u.live(Palette(yuv).value(2, key)),
              u.live(filter.number("similarity")), u.live(1 / std::max(filter.number("blend"), 1e-6))});
    alpha = regrid(alpha, {}, {}, picture.size(), ChromaUpsampling::bilinear);
    picture.alpha = {picture.alpha ? call(basics::product, {picture.alpha->signal, alpha.signal}) : alpha.signal};
    const Colour behind = colour_named(filter.text("background")).value();
    picture.backdrop = {behind.red, behind.green, behind.blue};
}

void normalize(Picture& picture, const Filter& filter) {
    Graph& graph = picture.graph();
    // Comparing costs less than noting, so several rows are compared first.
    constexpr int rows = 8;
    const auto every_few = [&](const Signal& signal, int first) {
        return signal.resampled(
            Axis::y, std::make_shared<Resampler>(divide_up(picture.size().height, rows), Placement{rows, first},
                                                 windows::nearest(1), Border::nearest));
    };
    std::vector<Signal> ends;
    for (Channel& channel : picture.tones()) {
        channel.signal = computed_once(channel.signal);
        for (int row = 0; row < rows; ++row) {
            const Signal own = channel.signal.termwise(every_few(channel.signal.constant(0), 0).size(),
                                                       [&](const Signal& it) { return every_few(it, row); });
            const Signal value(graph, own.node());
            ends = ends.empty()
                       ? std::vector{value, value}
                       : std::vector{call(basics::least, {ends[0], value}), call(basics::greatest, {ends[1], value})};
        }
    }
    const Census census(graph, ends[0].size(), 2);
    run({grading_file, "note_extremes"}, ends[0], ends, {.sheets = {census.rows}, .cost = rows});
    const SheetId range = graph.add_sheet({{6, 1}, Sample::single, Sheet::Kind::lasting});
    const Signal once(graph, {1, 1}, 0);
    run({grading_file, "settle_range"}, once, {once.live(filter.number("smoothing"))}, {{range, census.fold()}});
    for (Channel& channel : picture.tones()) {
        const auto [node, gain, offset] = channel.signal.scaled();
        const Signal source(graph, node);
        channel.signal =
            call({grading_file, "stretched"}, source, {source, source.live(gain), source.live(offset)}, {{range}});
    }
    picture.measured = range;
}

}  // namespace

void lay_on_backdrop(Picture& picture) {
    if (!picture.backdrop || !picture.alpha) {
        return;
    }
    const auto [red, green, blue] = *picture.backdrop;
    const Colour behind{red, green, blue};
    allow_colour(picture, !behind.is_grey());
    const Channel alpha{{picture.graph(), picture.alpha->signal.node()}};
    std::optional<Channel> cover;
    for (size_t index = 0; index < picture.colours.size(); ++index) {
        Channel& channel = picture.colours[index];
        if (!cover || cover->x != channel.x || cover->y != channel.y) {
            cover = regrid(alpha, channel.x, channel.y, picture.size(), ChromaUpsampling::bilinear);
        }
        channel.signal = call(basics::over_backdrop, {channel.signal, cover->signal,
                                                      channel.signal.live(Palette(picture).value(index, behind))});
    }
    picture.alpha.reset();
}

std::vector<FilterType> grading_filters() {
    const auto colour = [](const char* name, const char* summary, const char* fallback) {
        return Parameter::of_kind(Parameter::Kind::colour, name, summary, fallback).changing(Parameter::Change::live);
    };
    return {
        {.name = "lut",
         .summary = "Grades colours with a look-up table, interpolated tetrahedrally",
         .parameters = {Parameter::of_kind(Parameter::Kind::file, "file",
                                           "A .cube file with a 3D table, a 1D one, or both")},
         .apply = lut,
         .example = "lut=config/filters/teal-and-orange.cube",
         .known_as = {"lut3d", "lut1d"},
         .load = [](const Filter& filter) { return asset_from_file(filter.text("file"), CubeFile::read); }},
        {.name = "chromakey",
         .summary = "Makes one colour clear",
         .parameters = {colour("color", "The one to remove", "lime"),
                        Parameter::number(
                            "similarity",
                            "Chroma this near to it is clear, as the root mean square of the differences in U and V",
                            0.15, 0, 1),
                        Parameter::number("blend", "Over so much more it turns opaque", 0.05, 0, 1),
                        colour("background", "What shows there in an output without alpha", "black")},
         .apply = chromakey,
         .example = "chromakey=0x4080e0:0.08:background=magenta",
         .known_as = {"colorkey"}},
        {.name = "normalize",
         .summary = "Stretches the least and greatest luma, or R, G and B together, to 0 and 1. Reports the frame's "
                    "minimum and maximum",
         .parameters = {Parameter::number("smoothing", "The share of the range that is kept from the frame before", 0,
                                          0, 1)},
         .apply = normalize,
         .report =
             [](std::span<const float> numbers) { return Json{{"minimum", numbers[0]}, {"maximum", numbers[1]}}; }},
    };
}

}  // namespace vidweir
