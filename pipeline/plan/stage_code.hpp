#pragma once

#include "pipeline/plan/fixed_point.hpp"
#include "pipeline/plan/sheet_places.hpp"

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
    /// The files that its snippets are in, with the text of those that are users'.
    std::map<std::string_view, std::string_view> files;
};

/// `margins` has an entry for each kept node.
StageCode write_stage(const Graph& graph, const SheetPlaces& places, const Stage& stage,
                      const std::map<NodeId, Margins>& margins, const LaneType& lanes);

}  // namespace vidweir
