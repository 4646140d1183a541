#pragma once

#include "pipeline/plan/plan.hpp"

namespace vidweir {

/// The plan's input made progressive and upright, taken through the recipe's chain, and made fit for its output. Notes
/// the chain's stations and reports in the plan.
Picture compose(Graph& graph, const Recipe& recipe, bool fused, Plan& plan);

}  // namespace vidweir
