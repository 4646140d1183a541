#pragma once

#include "pipeline/graph/graph.hpp"

/// The snippets of kernels/filters/basics.cl, and those that come with each kind of lanes.
namespace vidweir::basics {

constexpr std::string_view file = "filters/basics.cl";
constexpr Snippet product{file, "product"};
constexpr Snippet add_product{file, "add_product"};
constexpr Snippet weigh_two{file, "weigh_two"};
constexpr Snippet over_backdrop{file, "over_backdrop"};
constexpr Snippet weigh_centre_tap{"", "weigh_centre_tap"};
constexpr Snippet add_tap_pair{"", "add_tap_pair"};
constexpr Snippet exceeds{"", "exceeds_level"};
constexpr Snippet dithered{"", "dithered"};
constexpr Snippet least{"", "lesser"};
constexpr Snippet greatest{"", "greater"};

}  // namespace vidweir::basics
