#include <cmath>

#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/colour.hpp"
#include "pipeline/filters/edges.hpp"
#include "pipeline/filters/measuring.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

constexpr std::string_view tracking_file = "filters/tracking.cl";

/// Luma, or 1 less the root mean square of the differences from a colour.
Signal brightness_for(const Filter& filter, Picture picture) {
    if (!filter.has("color")) {
        return picture.luma();
    }
    picture.become_rgb(ChromaUpsampling::bilinear);
    std::vector<Signal> differences;
    differences.reserve(picture.colours.size());
    for (const Channel& channel : picture.colours) {
        differences.push_back(channel.signal - channel.signal.live(Palette(picture).value(
                                                   differences.size(), colour_named(filter.text("color")).value())));
    }
    return call({tracking_file, "likeness_of_colour"}, differences);
}

void spot(Picture& picture, const Filter& filter) {
    const auto [node, gain, offset] = brightness_for(filter, picture).scaled();
    const Signal brightness(picture.graph(), node);
    const Census census(picture.graph(), picture.size(), 2);
    run({tracking_file, "count_bright"}, brightness,
        {brightness, brightness.live((filter.number("threshold") - offset) / gain)}, {{census.rows}});
    run({tracking_file, "settle_spot"}, once(picture), {},
        {{begin_report(picture, 6), census.fold()},
         {filter.integer("min_pixels"), picture.size().width, picture.size().height}});
    mark_points(picture, filter, 1, 8);
}

Json report_spot(std::span<const float> numbers) {
    const bool found = numbers[2] > 0;
    Json result{{"found", found}};
    result.update(point_in(numbers, 0));
    result["pixels"] = std::llround(numbers[3]);
    result["offset_x"] = found ? Json(std::round(numbers[4] * 1e3) / 1e3) : Json();
    result["offset_y"] = found ? Json(std::round(numbers[5] * 1e3) / 1e3) : Json();
    return result;
}

void motion(Picture& picture, const Filter& filter) {
    const int x = filter.integer("x");
    const int y = filter.integer("y");
    const Size size{std::min(filter.values.value("width", max_frame_side), picture.size().width - x),
                    std::min(filter.values.value("height", max_frame_side), picture.size().height - y)};
    if (size.width < 1 || size.height < 1) {
        throw UsageError("the region at {},{} is outside the {}x{} picture; move it", x, y, picture.size().width,
                         picture.size().height);
    }
    Graph& graph = picture.graph();
    const auto [node, gain, offset] = picture.luma().scaled();
    const Signal luma = Signal(graph, node).region(x, y, size);
    const SheetId before = graph.add_sheet({size, exact_sample_for(picture.luma()), Sheet::Kind::lasting});
    const Census census(graph, size, 3);
    run({tracking_file, "count_changed"}, luma, {luma, luma.live(filter.number("threshold") / gain)},
        {.sheets = {census.rows, before}, .written = 2});
    run({tracking_file, "settle_motion"}, once(picture), {},
        {{begin_report(picture, 7), census.fold()}, {filter.integer("min_pixels"), x, y, size.width, size.height}});
    mark_points(picture, filter, 2, 0);
}

Json report_motion(std::span<const float> numbers) {
    const auto whole = [&](size_t index) { return std::lround(numbers[index]); };
    const Json box{
        {"x", whole(0)}, {"y", whole(1)}, {"width", whole(3) - whole(0) + 1}, {"height", whole(4) - whole(1) + 1}};
    return {{"moving", numbers[2] > 0}, {"fraction", numbers[6]}, {"box", numbers[2] > 0 ? box : Json()}};
}

/// Harris's measure, over the 3x3 gradients round each pixel.
Signal cornerness(const Picture& picture) {
    const Gradient gradient(picture.luma());
    const auto summed = [](const Signal& a, const Signal& b) {
        const Signal own = call(basics::product, {a, b});
        const Signal column(own.graph(), (own.at(0, -1) + own + own.at(0, 1)).node());
        return column.at(-1, 0) + column + column.at(1, 0);
    };
    return call({tracking_file, "harris"},
                {summed(gradient.across, gradient.across), summed(gradient.down, gradient.down),
                 summed(gradient.across, gradient.down), gradient.across.live(std::pow(gradient.gain, 4))});
}

void corners(Picture& picture, const Filter& filter) {
    Graph& graph = picture.graph();
    const Size size = picture.size();
    const Signal score = cornerness(picture);
    const auto most = [](const Signal& a, const Signal& b) { return call(basics::greatest, {a, b}); };
    const Signal left = most(score.at(-1, 0), score.at(-2, 0));
    const Signal row = most(most(left, score), most(score.at(1, 0), score.at(2, 0)));
    // No two peaks are within two pixels of each other.
    const SheetId peaks = graph.add_sheet({{divide_up(size.width, 3) * divide_up(size.height, 3), 2}});
    const SheetId tally = graph.add_sheet({{3, 1}, Sample::single, Sheet::Kind::cleared});
    const Signal quality = score.live(filter.number("quality"));
    run({tracking_file, "list_peaks"}, score,
        {score, score.at(-1, 0), score.at(-2, 0), most(row.at(0, -1), row.at(0, -2)),
         most(row, most(row.at(0, 1), row.at(0, 2))), quality},
        {.sheets = {peaks, tally}, .numbers = {size.height}, .written = 2});
    const Signal rankers(graph, {64, 128}, 0);
    const SheetId kept = graph.add_sheet({graph.sheet(peaks).size});
    run({tracking_file, "prune_peaks"}, rankers, {rankers.live(filter.number("quality"))},
        {.sheets = {kept, tally, peaks}, .numbers = {64 * 128}, .written = 2});
    run({tracking_file, "rank_peaks"}, rankers, {},
        {.sheets = {begin_report(picture, 3 * filter.integer("count")), kept, tally},
         .numbers = {64 * 128},
         .cost = 32});
    mark_points(picture, filter, filter.integer("count"), 3);
}

Json report_corners(std::span<const float> numbers) {
    Json points = Json::array();
    for (size_t index = 0; 3 * index < numbers.size() && numbers[3 * index + 2] > 0; ++index) {
        points.emplace_back(point_in(numbers, index))["score"] = numbers[3 * index + 2];
    }
    return {{"points", std::move(points)}};
}

}  // namespace

std::vector<FilterType> tracking_filters() {
    const auto least = [](const char* summary, int usual) {
        return Parameter::integer("min_pixels", summary, usual, 1, 1 << 28, Parameter::Change::live);
    };
    const auto pixels = [](const char* name, const char* summary, Json usual, int from) {
        return Parameter::integer(name, summary, std::move(usual), from, max_frame_side);
    };
    return {
        {.name = "spot",
         .summary = "Reports the centroid of the bright pixels, or of those of one colour",
         .parameters = {Parameter::number("threshold",
                                          "Luma above this counts; with a colour, so does 1 less the root mean square "
                                          "of the differences in R, G and B",
                                          0.8, 0, 1),
                        Parameter::of_kind(Parameter::Kind::colour, "color", "With it, pixels near this colour count"),
                        least("With fewer, nothing is found", 6), draw_parameter()},
         .apply = spot,
         .example = "spot=color=blue:draw=true",
         .report = report_spot},
        {.name = "motion",
         .summary = "Reports how much of a region has changed since the frame before, and where",
         .parameters = {Parameter::number("threshold", "A greater change of luma counts", 0.1, 0, 1),
                        pixels("x", "The region's left edge", 0, 0), pixels("y", "Its top edge", 0, 0),
                        pixels("width", "Without it, as far as the right edge", {}, 1),
                        pixels("height", "Without it, as far as the bottom edge", {}, 1),
                        least("With fewer, nothing is moving", 16), draw_parameter()},
         .apply = motion,
         .example = "motion=draw=true",
         .known_as = {"scdet", "freezedetect"},
         .report = report_motion},
        {.name = "corners",
         .summary = "Reports Harris corners, the strongest first",
         .parameters = {Parameter::integer("count", "At most so many", 100, 1, 2000),
                        Parameter::number("quality", "Those under this share of the strongest are left out", 0.01, 0,
                                          1),
                        draw_parameter()},
         .apply = corners,
         .example = "corners=60:0.001:draw=true",
         .report = report_corners},
    };
}

}  // namespace vidweir
