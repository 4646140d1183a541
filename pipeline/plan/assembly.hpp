#pragma once

#include "pipeline/plan/arena.hpp"
#include "pipeline/plan/stage_code.hpp"

namespace vidweir {

/// A stage whose function is in the program, and whose fixed numbers are in the table.
struct PlacedStage {
    const Stage* stage = nullptr;
    /// The statement that runs it.
    std::string call;
    int fixed = 0;
    std::vector<BandField> fields;
    /// Whether the live values leave it nothing to do but copy. It is then not run, but stays in the program.
    bool is_idle = false;

    [[nodiscard]] std::string as_case(int number) const {
        return fmt::format("\n    case {}: {} break;", number, call);
    }
};

/// Collects a plan's source, table and arena while a schedule lays out each pass.
class Assembly {
public:
    Assembly(const Graph& graph, const std::vector<Pass>& passes, Plan& plan);

    [[nodiscard]] const Graph& graph() const { return graph_; }
    [[nodiscard]] int lanes() const { return lanes_.count; }
    [[nodiscard]] Arena& arena() { return arena_; }
    [[nodiscard]] Margins margins(NodeId kept) const { return margins_.at(kept); }

    std::vector<PlacedStage> place(const Pass& pass);

    void place_transform(const Pass& pass, int workers);
    /// Returns where the numbers start in the table.
    int append(const std::vector<int32_t>& numbers);
    /// The schedule's PASS macro puts `cases` in a switch.
    void launch(const std::string& cases, Size work_items, Size group, int header);

    void end_pass(const Pass& pass) { places_.end_pass(pass); }
    /// See `Target::cached_bytes`.
    void finish(uint64_t cached_bytes);

private:
    void measure_margins(const Pass& pass);
    PlacedStage place(const Stage& stage);
    bool share_planes_if_idle(const Stage& stage);

    const Graph& graph_;
    LaneType lanes_;
    Plan& plan_;
    Arena arena_;
    SheetPlaces places_;
    std::map<NodeId, Margins> margins_;
    std::map<std::string_view, std::string_view> files_;
    std::map<std::string, std::string> functions_;
    std::map<std::string, std::string> kernels_;
    std::string code_;
    /// As `Plan::touched`, with the planes of idle stages.
    std::array<bool, first_internal_plane> coded_{};
    bool needs_cache_ = false;
};

void lay_out_strips(const Pass& pass, int workers, Assembly& assembly, std::optional<Patchwork>& patchwork);
void lay_out_grid(const Pass& pass, Assembly& assembly);

}  // namespace vidweir
