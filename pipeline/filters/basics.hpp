#pragma once

#include "pipeline/graph/graph.hpp"

/// The snippets of kernels/filters/basics.cl.
namespace vidweir::basics {

constexpr std::string_view file = "filters/basics.cl";
constexpr Snippet product{file, "product"};
constexpr Snippet add_product{file, "add_product"};
constexpr Snippet weigh_two{file, "weigh_two"};
constexpr Snippet add_tap_pair{file, "add_tap_pair"};
constexpr Snippet over_backdrop{file, "over_backdrop"};
constexpr Snippet exceeds{file, "exceeds"};
constexpr Snippet least{"", "lesser"};
constexpr Snippet greatest{"", "greater"};

}  // namespace vidweir::basics
