#pragma once

#include "pipeline/plan/arena.hpp"
#include "pipeline/plan/stage_code.hpp"

namespace vidweir {

/// A whole frame of floats in the arena.
struct FloatPlane {
    int first = 0;
    int lines_per_row = 0;
    int height = 0;

    [[nodiscard]] int line_of(int row) const { return first + row * lines_per_row; }
};

/// A stage whose function is in the program, and whose fixed numbers are in the table.
struct PlacedStage {
    const Stage* stage = nullptr;
    /// The statement that runs it.
    std::string call;
    int fixed = 0;
    /// Rows of internal planes have become lines already.
    std::vector<Field> fields;
};

/// Collects a plan's source, table and arena while a schedule lays out each pass.
class Assembly {
public:
    Assembly(const Graph& graph, LaneType lanes, Plan& plan);

    [[nodiscard]] const Graph& graph() const { return graph_; }
    [[nodiscard]] int lanes() const { return lanes_.count; }
    [[nodiscard]] Arena& arena() { return arena_; }
    [[nodiscard]] Margins margins(NodeId kept) const { return margins_.at(kept); }

    std::vector<PlacedStage> place(const Pass& pass);

    /// Returns where the numbers start in the table.
    int append(const std::vector<int32_t>& numbers);
    /// `body` is what the schedule's PASS macro takes.
    void launch(const std::string& body, Size work_items, Size group, int header);

    FloatPlane take_plane(Size size);
    void release(const FloatPlane& plane);
    void release_internal(int plane) { release(internal_.at(plane)); }

    void finish();

private:
    void measure_margins(const Pass& pass);
    PlacedStage place(const Stage& stage);

    const Graph& graph_;
    LaneType lanes_;
    Plan& plan_;
    Arena arena_;
    std::map<NodeId, Margins> margins_;
    std::map<int, FloatPlane> internal_;
    std::set<std::string_view> files_;
    std::map<std::string, std::string> functions_;
    std::map<std::string, std::string> kernels_;
    std::string code_;
};

void lay_out_strips(const Pass& pass, int workers, Assembly& assembly);
void lay_out_grid(const Pass& pass, Assembly& assembly);

}  // namespace vidweir
