#pragma once

#include "pipeline/plan/sheet_places.hpp"

namespace vidweir {

/// Writes what a stage's calls take beside their lanes, and the tests that confine calls to their regions.
class CallWriter {
public:
    CallWriter(const Graph& graph, const SheetPlaces& places, const Stage& stage, int lanes, StageData& data)
        : graph_(graph), places_(places), stage_(stage), lanes_(lanes), data_(data) {}

    /// Where a call is wanted: a row for each band, the first lane's column, and the node's vectors in a turn.
    struct Site {
        const std::vector<int32_t>& rows;
        std::string column;
        int vectors = 1;
    };

    /// A pattern for `Listing`, whose operands are the node's inputs, and for a call with a region the first again.
    std::string pattern(NodeId id, const Site& site);

    /// A row of a sheet in the arena, as a pointer to floats.
    std::string row_of(SheetId id, const std::vector<int32_t>& rows, bool is_written);

    /// The stage's loop. On a CPU regions cost nothing where there are none: it has a second body without them, or if
    /// all
    /// else is a copy, only visits them.
    std::string loop(const std::string& statements);

private:
    const std::string& sheet(SheetId id);
    const std::string& extras(NodeId id);
    /// Nothing unless, away from regions, the stage only copies rows of the frame.
    std::optional<std::string> row_copies();
    std::string region_test(const Rectangle& region, const Site& site);

    const Graph& graph_;
    const SheetPlaces& places_;
    const Stage& stage_;
    int lanes_;
    StageData& data_;
    std::map<SheetId, std::string> sheets_;
    std::map<NodeId, std::string> extras_;
    /// For each band, the stage's columns at which any region may be met.
    std::vector<Span> in_regions_;
};

}  // namespace vidweir
