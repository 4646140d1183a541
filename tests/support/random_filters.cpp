#include "tests/support/random_filters.hpp"

#include <fmt/format.h>

#include "pipeline/filters/chain.hpp"
#include "pipeline/media/still.hpp"
#include "pipeline/plan/plan.hpp"
#include "tests/reference/filters.hpp"
#include "tests/rig/process.hpp"

namespace vidweir::testing {
namespace {

double uniform(Random& random, double least, double most) {
    return std::uniform_real_distribution(least, most)(random);
}

/// The reference's logo and cube, as files.
std::string reference_file(const std::string& name) {
    static const Folder folder;
    if (folder.names().empty()) {
        read_bitmaps_with(read_still);
        std::string logo = fmt::format("P7\nWIDTH {0}\nHEIGHT {0}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n",
                                       reference::logo_side);
        for (int at = 0; at < reference::logo_side * reference::logo_side; ++at) {
            logo.append_range(reference::logo_pixel(at % reference::logo_side, at / reference::logo_side));
        }
        folder.write("logo.pam", logo);
        constexpr int side = reference::cube_side;
        std::string cube = fmt::format("LUT_3D_SIZE {}\n", side);
        for (int at = 0; at < side * side * side; ++at) {
            cube += fmt::format("{}\n",
                                fmt::join(reference::cube_entry({at % side, at / side % side, at / side / side}), " "));
        }
        folder.write("table.cube", cube);
    }
    return folder.path() / name;
}

Json random_value(const Parameter& parameter, Random& random) {
    if (parameter.kind == Parameter::Kind::choice) {
        return parameter.choices.at(between(random, 0, count_of(parameter.choices) - 1));
    }
    if (parameter.kind == Parameter::Kind::integer) {
        return between(random, static_cast<int>(std::max(parameter.minimum, -5.0)),
                       static_cast<int>(std::min(parameter.maximum, 5.0)));
    }
    if (parameter.kind == Parameter::Kind::colour) {
        return fmt::format("0x{:06x}", between(random, 0, 0xffffff));
    }
    if (parameter.kind != Parameter::Kind::number) {
        return {};
    }
    const std::map<std::string, std::pair<double, double>> mild{
        {"amount", {0, 0.8}},     {"brightness", {-0.2, 0.2}}, {"gamma", {0.6, 2}},   {"hue", {-360, 360}},
        {"threshold", {0.02, 1}}, {"degrees", {-360, 360}},    {"peak", {400, 4000}}, {"similarity", {0, 0.3}},
        {"blend", {0.1, 0.4}},    {"fov", {120, 220}},         {"pan", {-60, 60}},    {"tilt", {-60, 60}},
        {"k1", {-0.4, 0.4}},      {"k2", {-0.2, 0.2}},         {"spatial", {0.3, 3}}, {"temporal", {0.3, 3}}};
    const auto [least, most] = mild.contains(parameter.name)
                                   ? mild.at(parameter.name)
                                   : std::pair{parameter.minimum, std::min(parameter.maximum, 2.0)};
    return uniform(random, least, most);
}

Json random_corners(Size size, Random& random) {
    Json corners;
    for (int corner = 0; corner < 4; ++corner) {
        corners[fmt::format("x{}", corner)] = size.width * ((corner % 2 == 0 ? 0 : 1) + uniform(random, -0.15, 0.15));
        corners[fmt::format("y{}", corner)] = size.height * ((corner < 2 ? 0 : 1) + uniform(random, -0.15, 0.15));
    }
    return corners;
}

Json random_region(const std::string& type, Size from, Random& random) {
    const auto side = [&](int length) {
        return type == "pad" ? between(random, length, 2 * length)
                             : between(random, divide_up(length, 3), length * (type == "scale" ? 2 : 1));
    };
    const Size size{side(from.width), side(from.height)};
    Json region{{"width", size.width}, {"height", size.height}};
    if (type != "scale") {
        region.update({{"x", between(random, 0, std::abs(from.width - size.width))},
                       {"y", between(random, 0, std::abs(from.height - size.height))}});
    }
    if (type == "mask") {
        region.update({{"reference_width", nullptr}, {"reference_height", nullptr}, {"size", between(random, 2, 20)}});
    }
    return region;
}

/// What must depend on the picture, or go together.
Json particular_values(const std::string& type, Size size, Random& random) {
    const bool heads = between(random, 0, 1) == 0;
    const auto length = [&] { return between(random, 1, heads ? 6 : 11); };
    const std::map<std::string, std::function<Json()>> makers{
        {"perspective", [&] { return random_corners(size, random); }},
        {"rotate", [&] { return heads ? Json{{"degrees", 90 * between(random, -4, 4)}} : Json::object(); }},
        {"lens",
         [&] {
             return heads ? Json{{"k1", 0}, {"k2", 0}} : Json{{"fov", nullptr}, {"pan", 0}, {"tilt", 0}, {"zoom", 1}};
         }},
        {"pixelate", [&] { return Json{{"size", between(random, 1, 24)}}; }},
        {"convolve",
         [&] {
             return between(random, 0, 2) > 0 ? Json{{"kernel", random_weights({length(), length()}, random)}}
                                              : Json{{"row", random_weights({length(), 1}, random)},
                                                     {"column", random_weights({length(), 1}, random)}};
         }},
        {"frequency",
         [&] {
             return Json{{"sigma", uniform(random, 4, 6)},       {"low", uniform(random, 0.02, 0.05)},
                         {"high", uniform(random, 0.055, 0.07)}, {"order", between(random, 1, 4)},
                         {"u", uniform(random, -0.3, 0.3)},      {"v", uniform(random, -0.3, 0.3)}};
         }},
        {"propagate", [&] { return Json{{"distance", uniform(random, -4, 4)}, {"wavelength", 0.5}, {"pitch", 2}}; }},
        {"motion", [] { return Json{{"x", 0}, {"y", 0}}; }},
        {"radial_symmetry", [&] { return Json{{"radii", {1, between(random, 2, 4)}}, {"alpha", heads ? 2 : 1.5}}; }},
        {"disparity",
         [&] { return Json{{"range", between(random, 1, 20)}, {"window", 2 * between(random, 1, 3) + 1}}; }},
        {"text", [] { return Json{{"text", "Hi"}, {"anchor", "top-left"}}; }},
        {"overlay", [] { return Json{{"file", reference_file("logo.pam")}}; }},
        {"lut", [] { return Json{{"file", reference_file("table.cube")}}; }},
        {"custom",
         [&] {
             return Json{
                 {"file", fmt::format(VIDWEIR_SOURCE "/config/filters/{}.cl", heads ? "vignette" : "false-colour")}};
         }},
    };
    if (type == "scale" || type == "crop" || type == "pad" || type == "mask") {
        return random_region(type, size, random);
    }
    return makers.contains(type) ? makers.at(type)() : Json::object();
}

}  // namespace

Json random_weights(Size size, Random& random) {
    Json rows(size.height, Json(size.width, 0));
    for (Json& row : rows) {
        std::ranges::generate(row, [&] { return uniform(random, -1, 3) / (size.width * size.height); });
    }
    return rows;
}

Json random_filter(const FilterType& type, Size& size, Random& random) {
    Json filter{{"type", type.name}};
    for (const Parameter& parameter : type.parameters) {
        filter[parameter.name] = random_value(parameter, random);
    }
    filter.update(particular_values(type.name, size, random));
    size = make_plan(untagged_format(pixel_format("gray"), size), {read_chain(Json::array({filter}))}, {}).output.size;
    return filter;
}

Json example_of(const FilterType& type) {
    read_bitmaps_with(read_still);
    Json filter = chain_as_list(type.example, type.name).at(0);
    if (filter.contains("file")) {
        filter["file"] = VIDWEIR_SOURCE "/" + filter["file"].get<std::string>();
    }
    return filter;
}

}  // namespace vidweir::testing
