#pragma once

#include <set>

#include "pipeline/plan/plan.hpp"

namespace vidweir {

/// A resampler with more taps than this is a loop over kept rows, not a line of code for each.
constexpr int most_unrolled_taps = 16;

/// Below this many positions for each, waking another thread costs more than it saves.
constexpr int64_t least_work_for_a_thread = 1 << 16;

/// One loop along a band of rows. Its values stay in registers until they reach a root.
struct Stage {
    /// Stores and kept nodes, or one routine. All have the stage's width, and its height or half of that.
    std::vector<NodeId> roots;
    Size size;
    /// The nodes that it computes, roots included.
    std::set<NodeId> members{};
    /// The kept nodes that it reads.
    std::set<NodeId> sources{};
    /// One more than the deepest stage that it reads from.
    int depth = 0;
    /// Rows in a band; neighbouring rows share their reads.
    int rows = 2;
    /// Vectors in each turn of the loop.
    int vectors = 1;

    [[nodiscard]] int bands() const { return divide_up(size.height, rows); }
    [[nodiscard]] int rows_of(const Node& root) const { return root.size.height == size.height ? rows : rows / 2; }
};

/// Stages that need nothing from each other but kept rows, so that a CPU can run them together down the frame.
struct Pass {
    /// In order of depth.
    std::vector<Stage> stages;
    /// Nodes whose rows are written out as floats, because others read them at several places.
    std::set<NodeId> kept;
    /// In place of stages.
    std::optional<NodeId> transform{};
    /// Whether a report needs any of it.
    bool measures = false;
};

/// The passes that compute the graph's output planes and reports, in order. See `Recipe::measures_apart`.
std::vector<Pass> split_into_passes(const Graph& graph, Schedule schedule, bool measures_apart);

}  // namespace vidweir
