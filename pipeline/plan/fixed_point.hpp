#pragma once

#include "pipeline/plan/stages.hpp"

namespace vidweir {

/// What a program's `Lanes` are: one float, sixteen, or thirty-two 16-bit fixed-point numbers.
struct LaneType {
    int count = 1;
    /// For fixed point, the bits after each node's binary point.
    std::map<NodeId, int> points{};
    /// And each live value, as its snippet takes it.
    std::map<NodeId, int16_t> lives{};

    [[nodiscard]] bool is_fixed_point() const { return !points.empty(); }
    [[nodiscard]] int point_of(NodeId node) const { return is_fixed_point() ? points.at(node) : 0; }
};

/// A CPU gets fixed point, which is about a third less work, if the passes only weigh, compare, move and dither
/// samples, and if it can be shown that nothing overflows and no result is off by more than a fifth of its tolerance
/// before rounding.
LaneType choose_lanes(const Graph& graph, const std::vector<Pass>& passes, Schedule schedule);

}  // namespace vidweir
