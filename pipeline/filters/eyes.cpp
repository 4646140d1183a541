#include <bit>
#include <cmath>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/edges.hpp"
#include "pipeline/filters/ellipse.hpp"
#include "pipeline/filters/gaussian.hpp"
#include "pipeline/filters/measuring.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

constexpr std::string_view eyes_file = "filters/eyes.cl";

/// `direction` is a gradient's unit vector and its length.
Signal symmetry_at(int radius, const std::array<Signal, 3>& direction, double alpha) {
    // One atomic addition casts both votes: O is in a cell's low bits, and M in the rest.
    const unsigned most_votes = 8 * radius + 8;
    const int count_bits = std::bit_width(most_votes) + 1;
    const double scale = std::ldexp(1.0, 31 - count_bits) / (1.5 * most_votes);
    const Signal& grid = direction[0];
    const SheetId votes = grid.graph().add_sheet({grid.size(), Sample::single, Sheet::Kind::cleared});
    run({eyes_file, "cast_votes"}, grid,
        {direction[0], direction[1], direction[2], grid.live(radius), grid.live(scale)},
        {.sheets = {votes}, .numbers = {count_bits}, .cost = 20});
    const double kappa = radius == 1 ? 8 : 9.9;
    const Signal symmetry =
        call({eyes_file, "count_votes"}, grid, {grid.live(1 / kappa), grid.live(1 / scale), grid.live(alpha)},
             {{votes}, {count_bits}});
    // All the blurs in one stage would be more than a GPU's registers hold.
    return gaussian_blur({symmetry}, radius / 4.0, Border::reflect).across_passes();
}

void radial_symmetry(Picture& picture, const Filter& filter) {
    const Gradient gradient(picture.luma());
    const auto direction = call_for_three({eyes_file, "direction_of"},
                                          {gradient.across, gradient.down, gradient.across.live(gradient.gain)});
    const Json radii = filter.values.at("radii").flatten();
    Signal symmetry = direction[0].constant(0);
    for (const Json& radius : radii) {
        symmetry = symmetry + symmetry_at(radius, direction, filter.number("alpha")) / count_of(radii);
    }
    const bool shows_map = filter.text("view") == "map";
    symmetry = shows_map ? symmetry.across_passes() : symmetry;
    const Census census(picture.graph(), picture.size(), 2);
    run({eyes_file, "note_peaks"}, symmetry, {symmetry}, {{census.rows}});
    const SheetId report = begin_report(picture, 6);
    run({eyes_file, "settle_peaks"}, once(picture), {}, {{report, census.fold()}});
    picture.dark_point = {report, picture.from_source, picture.warps};
    if (shows_map) {
        picture.become_grey(call({eyes_file, "shown_about_grey"}, symmetry, {symmetry}, {{report}}));
    }
    mark_points(picture, filter, 2, 8);
}

void check_radii(const Filter& filter) {
    const Json radii = filter.values.at("radii").flatten();
    const auto is_radius = [](const Json& it) {
        return it >= 1 && it <= 128 && it.get<double>() == std::floor(it.get<double>());
    };
    if (radii.size() > 16 || !std::ranges::all_of(radii, is_radius)) {
        throw UsageError("give up to 16 radii, each a whole number from 1 to 128");
    }
}

Json report_symmetry(std::span<const float> numbers) {
    Json result{{"bright", point_in(numbers, 0)}, {"dark", point_in(numbers, 1)}};
    result["bright"]["score"] = numbers[2];
    result["dark"]["score"] = numbers[5];
    return result;
}

/// A sheet whose second point is where the rays start.
SheetId seed_for(const Picture& picture, const Filter& filter) {
    if (filter.has("x") || !picture.dark_point) {
        const auto start = [&](const char* name, int side) {
            return static_cast<float>(filter.values.value(name, (side - 1) / 2.0));
        };
        return table_of(picture.graph(), cells_of(std::array{0.0F, 0.0F, 0.0F, start("x", picture.size().width),
                                                             start("y", picture.size().height), 1.0F}));
    }
    if (picture.dark_point->from_source != picture.from_source || picture.dark_point->warps != picture.warps) {
        throw UsageError("the picture has been moved since radial_symmetry; move it before both, or give x and y");
    }
    return picture.dark_point->sheet;
}

void starburst(Picture& picture, const Filter& filter) {
    const Stored luma = in_memory(picture.luma());
    const int count = filter.integer("rays");
    const Signal rays(picture.graph(), {count, 1}, 0);
    run({eyes_file, "follow_rays"}, rays, {rays.live(filter.number("threshold") / luma.gain)},
        {{begin_report(picture, 3 * count), luma.sheet, seed_for(picture, filter)}, {filter.integer("length")}});
    mark_points(picture, filter, count, 1);
}

Json report_starburst(std::span<const float> numbers) {
    Json result{{"points", Json::array()}, {"ellipse", nullptr}};
    std::vector<Point> points;
    for (size_t index = 0; 3 * index < numbers.size(); ++index) {
        if (numbers[3 * index + 2] > 0) {
            result["points"].push_back(point_in(numbers, index));
            points.push_back({numbers[3 * index], numbers[3 * index + 1]});
        }
    }
    if (const std::optional<Ellipse> it = fit_ellipse(points)) {
        result["ellipse"] = {
            {"x", it->centre.x}, {"y", it->centre.y}, {"a", it->a}, {"b", it->b}, {"angle", it->angle}};
    }
    return result;
}

void check_starburst(const Filter& filter) {
    if (filter.has("x") != filter.has("y")) {
        throw UsageError("give both x and y, or neither");
    }
}

}  // namespace

std::vector<FilterType> eye_filters() {
    const auto start = [](const char* name) {
        return Parameter::number(
            name, "Where the rays start; without it, the dark point of a radial_symmetry before it, or else the centre",
            {}, 0, max_frame_side);
    };
    return {
        {.name = "radial_symmetry",
         .summary = "Reports the centres of the roundest bright thing and the roundest dark thing, by Loy and "
                    "Zelinsky's transform",
         .parameters = {Parameter::of_kind(Parameter::Kind::numbers, "radii", "Of what is looked for, in pixels",
                                           Json::array({Json::array({4, 8, 12, 16, 24, 32})})),
                        Parameter::number("alpha", "Higher is stricter about roundness", 2, 0, 8),
                        Parameter::choice("view", "map shows the transform about grey", {"picture", "map"}),
                        draw_parameter()},
         .apply = radial_symmetry,
         .example = "radial_symmetry='20 24 28':draw=true",
         .check = check_radii,
         .report = report_symmetry},
        {.name = "starburst",
         .summary = "Reports where rays from a point first meet an edge, and the ellipse through most of those places",
         .parameters = {start("x"), start("y"), Parameter::integer("rays", "Spread evenly", 64, 5, 720),
                        Parameter::integer("length", "Of each ray, in pixels", 120, 1, 4096, Parameter::Change::live),
                        Parameter::number(
                            "threshold",
                            "The step in luma, between the three pixels before and the three after, that is an edge",
                            0.1, 0.0001, 1),
                        draw_parameter()},
         .apply = starburst,
         .example = "starburst=rays=40:draw=true",
         .check = check_starburst,
         .report = report_starburst},
    };
}

}  // namespace vidweir
