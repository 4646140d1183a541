#pragma once

#include "pipeline/plan/fixed_point.hpp"
#include "pipeline/plan/stage_data.hpp"

namespace vidweir {

/// The columns that a kept node's readers need beyond its left and right edges.
struct Margins {
    int left = 0;
    int right = 0;
};

struct StageCode {
    /// A function's parameters and body. Stages that do the same to different planes have the same text.
    std::string function;
    StageData data;
    /// The files under kernels/ that its snippets are in.
    std::set<std::string_view> files;
};

/// `margins` has an entry for each kept node.
StageCode write_stage(const Graph& graph, const Stage& stage, const std::map<NodeId, Margins>& margins,
                      const LaneType& lanes);

}  // namespace vidweir
