#include "pipeline/plan/stages.hpp"

#include <numeric>

namespace vidweir {
namespace {

class PassBuilder {
public:
    PassBuilder(const Graph& graph, std::set<NodeId> stores)
        : graph_(graph), stores_(std::move(stores)), nodes_(stores_) {
        for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
            nodes_.insert(graph[*node].inputs.begin(), graph[*node].inputs.end());
        }
    }

    [[nodiscard]] const std::set<NodeId>& nodes() const { return nodes_; }

    Pass build(Schedule schedule) {
        keep_what_is_read_at_other_places(schedule);
        if (schedule == Schedule::grid) {
            compute_short_columns_again();
        }
        do {
            group_roots();
        } while (keep_what_stages_share());
        for (Stage& stage : pass_.stages) {
            choose_shape(stage, schedule);
        }
        return std::move(pass_);
    }

private:
    /// Whether it costs no more to compute again than to read back.
    [[nodiscard]] bool is_cheap(NodeId id) const {
        const Node& node = graph_[id];
        return pass_.kept.contains(id) || (node.inputs.empty() && node.as<operation::Call>() == nullptr) ||
               (node.as<operation::Shift>() != nullptr && is_cheap(node.inputs[0]));
    }

    void keep_what_is_read_at_other_places(Schedule schedule) {
        std::map<NodeId, int> row_reads;
        for (const NodeId id : nodes_) {
            const Node& node = graph_[id];
            const auto* resample = node.as<operation::Resample>();
            if (node.moves_along() == Axis::x) {
                // On a CPU only kept rows have their borders beside them.
                const Node& input = graph_[node.inputs[0]];
                if (resample != nullptr || input.as<operation::Load>() == nullptr ||
                    (input.border && schedule == Schedule::strips)) {
                    pass_.kept.insert(node.inputs[0]);
                }
            } else if (node.moves_along() == Axis::y) {
                const bool repeats_rows =
                    resample != nullptr && resample->resampler->period() > 2 * std::abs(resample->resampler->advance());
                row_reads[node.inputs[0]] +=
                    std::max(repeats_rows ? 2 : 1, resample != nullptr ? resample->resampler->taps() : 1);
            }
        }
        for (const auto& [id, reads] : row_reads) {
            const auto* load = graph_[id].as<operation::Load>();
            const bool awkward = load != nullptr && load->component.step == 3 && reads > 2;
            if (reads > most_unrolled_taps || awkward || (reads > 1 && !is_cheap(id))) {
                pass_.kept.insert(id);
            }
        }
    }

    /// Whether it takes no more than arithmetic on the same column.
    [[nodiscard]] bool stays_in_its_column(NodeId id) const {
        const Node& node = graph_[id];
        const auto* call = node.as<operation::Call>();
        return node.inputs.empty() ? call == nullptr
                                   : node.as<operation::Sum>() != nullptr || (call != nullptr && !call->extras) ||
                                         (node.as<operation::Shift>() != nullptr && node.moves_along() == Axis::y);
    }

    /// A GPU works out a few neighbouring columns again in less time than the host takes to start another launch.
    void compute_short_columns_again() {
        // Enough for a convolution of nine taps.
        constexpr int most_steps = 160;
        std::map<NodeId, int> neighbours;
        std::set<NodeId> needed;
        for (const NodeId id : nodes_) {
            const Node& node = graph_[id];
            if (node.is_neighbour()) {
                ++neighbours[node.inputs[0]];
            } else if (node.moves_along()) {
                const Node& input = graph_[node.inputs[0]];
                needed.insert(input.is_neighbour() ? input.inputs[0] : node.inputs[0]);
            }
        }
        for (const auto& [id, count] : neighbours) {
            const std::set<NodeId> steps = stage_for(id).members;
            if (!needed.contains(id) && count * count_of(steps) <= most_steps &&
                std::ranges::all_of(steps, [&](NodeId it) { return stays_in_its_column(it); })) {
                pass_.kept.erase(id);
            }
        }
    }

    [[nodiscard]] Stage stage_for(NodeId root) const {
        Stage stage{{root}, graph_[root].size, {root}};
        for (auto node = stage.members.rbegin(); node != stage.members.rend(); ++node) {
            for (const NodeId input : graph_[*node].inputs) {
                (pass_.kept.contains(input) ? stage.sources : stage.members).insert(input);
            }
        }
        return stage;
    }

    /// Nodes, and planes as negative numbers.
    [[nodiscard]] std::set<int> ingredients(const Stage& stage) const {
        std::set<int> all = stage.sources;
        for (const NodeId member : stage.members) {
            const auto* load = graph_[member].as<operation::Load>();
            all.insert(load != nullptr ? -1 - load->component.plane : member);
        }
        return all;
    }

    [[nodiscard]] bool gains_from_joining(const Stage& stage, const Stage& other) const {
        const bool fits =
            stage.size.width == other.size.width &&
            (other.size.height == stage.size.height || other.size.height == divide_up(stage.size.height, 2));
        // A stage with kept rows repeats some of them, which a routine must not.
        const bool has_routine = graph_[stage.roots[0]].is_routine() || graph_[other.roots[0]].is_routine();
        const std::set<int> ours = ingredients(stage);
        return fits && !has_routine &&
               std::ranges::any_of(ingredients(other), [&](int it) { return ours.contains(it); });
    }

    void group_roots() {
        // Roots at the same depth do not depend on each other, so those that read the same things can share a loop.
        std::map<NodeId, int> depths;
        std::map<int, std::vector<Stage>> levels;
        for (const NodeId id : nodes_) {
            if (pass_.kept.contains(id) || stores_.contains(id)) {
                Stage stage = stage_for(id);
                for (const NodeId source : stage.sources) {
                    stage.depth = std::max(stage.depth, depths.at(source) + 1);
                }
                depths[id] = stage.depth;
                levels[depths[id]].push_back(std::move(stage));
            }
        }
        pass_.stages.clear();
        for (auto& [depth, singles] : levels) {
            std::ranges::stable_sort(singles, std::greater{}, [](const Stage& stage) { return stage.size.height; });
            const ptrdiff_t first = count_of(pass_.stages);
            for (Stage& single : singles) {
                const auto host = std::find_if(pass_.stages.begin() + first, pass_.stages.end(),
                                               [&](const Stage& stage) { return gains_from_joining(stage, single); });
                if (host == pass_.stages.end()) {
                    pass_.stages.push_back(std::move(single));
                } else {
                    host->roots.push_back(single.roots[0]);
                    host->members.merge(single.members);
                    host->sources.merge(single.sources);
                }
            }
        }
    }

    bool keep_what_stages_share() {
        std::map<NodeId, int> users;
        for (const Stage& stage : pass_.stages) {
            for (const NodeId member : stage.members) {
                ++users[member];
            }
        }
        // Keeping the last such node takes its own inputs out of all stages but one.
        const auto shared = std::ranges::find_last_if(users, [&](const auto& use) {
                                return use.second > 1 && !is_cheap(use.first);
                            }).begin();
        if (shared == users.end() || !graph_[shared->first].gives(operation::Call::Gives::triple)) {
            return shared != users.end() && pass_.kept.insert(shared->first).second;
        }
        const size_t before = pass_.kept.size();
        std::ranges::copy_if(nodes_, std::inserter(pass_.kept, pass_.kept.end()),
                             [&](NodeId id) { return graph_[id].inputs == std::vector{shared->first}; });
        return pass_.kept.size() > before;
    }

    /// Whether a block of positions would read less than each alone. It may run past the picture's edge, which a
    /// snippet that reaches into sheets must not.
    [[nodiscard]] bool shares_neighbours(const Stage& stage) const {
        return std::ranges::any_of(stage.members, [&](NodeId it) { return graph_[it].is_neighbour(); }) &&
               std::ranges::none_of(stage.members, [&](NodeId it) {
                   const auto* call = graph_[it].as<operation::Call>();
                   return call != nullptr && call->extras;
               });
    }

    void choose_shape(Stage& stage, Schedule schedule) const {
        const auto moves = [&](Axis axis) {
            return std::ranges::count_if(stage.members, [&](NodeId it) { return graph_[it].moves_along() == axis; });
        };
        // A tall window's rows are read once for all of a band, but with columns to read too, a CPU's registers would
        // run out. On a GPU, more rows share the search for their places.
        if (schedule == Schedule::grid || (moves(Axis::y) >= 8 && moves(Axis::x) == 0)) {
            stage.rows = 4;
        }
        if (schedule == Schedule::grid && shares_neighbours(stage)) {
            // Each position of a block is written out, and compiling takes as much longer.
            constexpr size_t most_for_two_columns = 160;
            stage.vectors = stage.members.size() <= most_for_two_columns ? 2 : 1;
            stage.rows = stage.members.size() <= most_for_two_columns / 2 && moves(Axis::y) > 0 ? 8 : 4;
        }
        for (const NodeId member : stage.members) {
            const Node& node = graph_[member];
            const auto* resample = node.as<operation::Resample>();
            if (node.as<operation::Interleave>() != nullptr) {
                stage.vectors = 2;
            } else if (resample != nullptr && resample->axis == Axis::y && node.size.height == stage.size.height) {
                // A band of one whole period has the same weights and overlaps as every other.
                const int period = resample->resampler->period();
                const int taps = resample->resampler->taps();
                const bool shares_nothing = period == 1 && taps > 2 && taps <= resample->resampler->advance();
                stage.rows = period > 4 || taps > most_unrolled_taps || shares_nothing ? 1 : std::max(2, period);
            }
        }
        if (std::ranges::any_of(stage.roots, [&](NodeId root) { return graph_[root].size != stage.size; })) {
            stage.rows = std::lcm(stage.rows, 2);
        }
        stage.rows = graph_[stage.roots[0]].is_routine() ? 1 : stage.rows;
    }

    const Graph& graph_;
    std::set<NodeId> stores_;
    std::set<NodeId> nodes_;
    Pass pass_;
};

/// Takes from `writers` all that the sheets rest on, so that nothing is computed that is not needed.
std::set<NodeId> take_writers(const Graph& graph, std::multimap<SheetId, NodeId>& writers,
                              const std::function<bool(SheetId)>& is_needed) {
    std::vector<SheetId> needed;
    for (const auto& [sheet, writer] : writers) {
        if (is_needed(sheet)) {
            needed.push_back(sheet);
        }
    }
    std::set<NodeId> taken;
    while (!needed.empty()) {
        const auto writer = writers.extract(needed.back());
        if (!writer) {
            needed.pop_back();
            continue;
        }
        taken.insert(writer.mapped());
        for (const PassBuilder alone(graph, {writer.mapped()}); const NodeId id : alone.nodes()) {
            needed.append_range(graph[id].sheets());
        }
    }
    return taken;
}

}  // namespace

std::vector<Pass> split_into_passes(const Graph& graph, Schedule schedule, bool measures_apart) {
    std::multimap<SheetId, NodeId> writers;
    for (NodeId id = 0; id < graph.size(); ++id) {
        for (const SheetId sheet : graph[id].sheets_written()) {
            writers.emplace(sheet, id);
        }
    }
    const std::set<NodeId> measuring =
        take_writers(graph, writers, [&](SheetId it) { return graph.sheet(it).is_reported; });
    std::set<NodeId> roots =
        take_writers(graph, writers, [&](SheetId it) { return it < first_internal_plane || graph.sheet(it).home; });
    roots.insert(measuring.begin(), measuring.end());
    // Each transform is a pass of its own.
    std::map<std::tuple<bool, int, NodeId>, std::set<NodeId>> groups;
    for (const NodeId id : roots) {
        groups[{measures_apart && !measuring.contains(id), graph[id].pass,
                graph[id].as<operation::Transform>() != nullptr ? id : -1}]
            .insert(id);
    }
    std::vector<Pass> passes;
    for (const auto& [order, own] : groups) {
        Pass& pass = passes.emplace_back(std::get<2>(order) < 0 ? PassBuilder(graph, own).build(schedule)
                                                                : Pass{{}, {}, *own.begin()});
        pass.measures = std::ranges::any_of(own, [&](NodeId id) { return measuring.contains(id); });
    }
    return passes;
}

}  // namespace vidweir
