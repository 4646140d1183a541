#pragma once

#include "pipeline/graph/graph.hpp"

namespace vidweir {

enum class Proviso : uint8_t { outside_regions, with_present_values };

/// The input plane whose samples a store writes to an output plane just as they are, if it does so.
std::optional<int> plane_copied_by(const Graph& graph, NodeId store, Proviso proviso);

}  // namespace vidweir
