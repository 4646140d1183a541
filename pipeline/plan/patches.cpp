#include "pipeline/plan/patches.hpp"

namespace vidweir {
namespace {

/// Each patch is a transfer of its own on a GPU.
constexpr int most_patches = 64;
constexpr int cell_width = 32;

// The numbers in a `Header`, a `Task` and a `Span` of kernels/strips.cl.
constexpr int header_length = 4;
constexpr int task_length = 2;
constexpr int span_length = 4;

bool needs_only_its_place(const Graph& graph, const Node& node) {
    const auto* call = node.as<operation::Call>();
    if (call == nullptr) {
        return std::ranges::all_of(node.sheets(), [](SheetId it) { return it < first_internal_plane; });
    }
    const auto is_table = [&](SheetId it) { return graph.sheet(it).kind == Sheet::Kind::table; };
    return !node.is_routine() && !(call->extras && call->extras->follows_time) &&
           std::ranges::all_of(node.sheets(), is_table);
}

using ReadersFirst = std::set<NodeId, std::greater<>>;

/// Follows pixels of the output back through the nodes, to those of the input.
Span input_for(Span output, Axis axis, const Graph& graph, const ReadersFirst& nodes, const Plan& plan) {
    const int input_side = along(plan.input.size, axis);
    const auto is_shared = [](const std::optional<PlaneView>& source) { return source.has_value(); };
    Span input = std::ranges::any_of(plan.unchanged, is_shared) ? output : Span{};
    std::map<NodeId, Span> wanted;
    for (const NodeId id : nodes) {
        const Node& node = graph[id];
        const int samples = along(node.size, axis);
        const Span own = node.as<operation::Store>() != nullptr
                             ? samples_of(output, along(plan.output.size, axis), samples)
                             : wanted[id].within(samples, node.border.value_or(Border::nearest));
        if (node.as<operation::Load>() != nullptr) {
            const int spacing = divide_up(input_side, samples);
            input = input.joined({own.begin * spacing, std::min(input_side, own.end * spacing)});
        }
        for (const NodeId source : own.empty() ? std::span<const NodeId>{} : node.inputs) {
            wanted[source] = wanted[source].joined(axis == Axis::x ? node.columns_read(own)
                                                                   : node.rows_read(own, graph[source].size.height));
        }
    }
    return input;
}

Span cuts_meeting(const std::vector<Patchwork::Cut>& cuts, Span change) {
    Span found;
    for (int index = 0; index < count_of(cuts); ++index) {
        found = cuts[index].input.meets(change) ? found.joined({index, index + 1}) : found;
    }
    return found;
}

Rectangle cover(const Patchwork& patchwork, const Patch& patch, Span Patchwork::Cut::* side) {
    const auto joined = [&](const std::vector<Patchwork::Cut>& cuts, Span indices) {
        Span all;
        for (int index = indices.begin; index < indices.end; ++index) {
            all = all.joined(cuts[index].*side);
        }
        return all;
    };
    const Span columns = joined(patchwork.columns, patch.columns);
    const Span rows = joined(patchwork.rows, patch.rows);
    return {columns.begin, rows.begin, {columns.end - columns.begin, rows.end - rows.begin}};
}

/// Adds a run of cells in one row, to the patch above it if that is as wide.
void add_run(std::vector<Patch>& patches, Span columns, int row) {
    const auto above = std::ranges::find_if(
        patches, [&](const Patch& patch) { return patch.columns == columns && patch.rows.end == row; });
    if (above != patches.end()) {
        ++above->rows.end;
    } else {
        patches.push_back({columns, {row, row + 1}});
    }
}

/// Blocks that may overlap, as blocks that do not. It gives up past `most_patches`.
std::vector<Patch> untangled(std::vector<Patch> blocks, int rows) {
    std::ranges::sort(blocks, {}, [](const Patch& block) { return block.columns.begin; });
    std::vector<Patch> patches;
    for (int row = 0; row < rows && patches.size() <= most_patches; ++row) {
        Span run;
        for (const Patch& block : blocks) {
            if (block.rows.meets({row, row + 1})) {
                if (!run.empty() && block.columns.begin > run.end) {
                    add_run(patches, std::exchange(run, {}), row);
                }
                run = run.joined(block.columns);
            }
        }
        if (!run.empty()) {
            add_run(patches, run, row);
        }
    }
    return patches;
}

}  // namespace

Span samples_of(Span pixels, int side, int samples) {
    const int spacing = divide_up(side, samples);
    return {pixels.begin / spacing, divide_up(pixels.end, spacing)};
}

std::optional<Patchwork> cut_into_cells(const Graph& graph, const std::vector<Pass>& passes, const Plan& plan) {
    if (passes.size() > 1 || !plan.reports.empty() || (!passes.empty() && passes[0].transform)) {
        return std::nullopt;
    }
    ReadersFirst nodes;
    for (const Stage& stage : passes.empty() ? std::span<const Stage>{} : passes[0].stages) {
        nodes.insert(stage.members.begin(), stage.members.end());
    }
    int reach = 0;
    for (const NodeId id : nodes) {
        if (!needs_only_its_place(graph, graph[id]) || graph[id].border == Border::wrap) {
            return std::nullopt;
        }
        reach = std::max(reach, graph[id].reach);
    }
    const auto cuts = [&](Axis axis, int length) {
        std::vector<Patchwork::Cut> all;
        const int side = along(plan.output.size, axis);
        for (int begin = 0; begin < side; begin += length) {
            const Span output{begin, std::min(begin + length, side)};
            all.push_back({output, input_for(output, axis, graph, nodes, plan)});
        }
        return all;
    };
    // Each row of cells computes the rows within its reach once more.
    return Patchwork{cuts(Axis::x, cell_width), cuts(Axis::y, round_up(4 * reach + 1, 16))};
}

Rectangle Patch::input(const Patchwork& patchwork) const {
    return cover(patchwork, *this, &Patchwork::Cut::input);
}

Rectangle Patch::output(const Patchwork& patchwork) const {
    return cover(patchwork, *this, &Patchwork::Cut::output);
}

std::optional<std::vector<Patch>> patches_for(const Patchwork& patchwork, std::span<const Rectangle> changes) {
    std::vector<Patch> blocks;
    for (const auto& [x, y, size] : changes) {
        const Patch block{cuts_meeting(patchwork.columns, {x, x + size.width}),
                          cuts_meeting(patchwork.rows, {y, y + size.height})};
        if (!block.columns.empty() && !block.rows.empty()) {
            blocks.push_back(block);
        }
    }
    std::vector<Patch> patches = untangled(std::move(blocks), count_of(patchwork.rows));
    int cells = 0;
    for (const auto& [columns, rows] : patches) {
        cells += (columns.end - columns.begin) * (rows.end - rows.begin);
    }
    const bool is_little =
        patches.size() <= most_patches && 3 * cells < 2 * count_of(patchwork.columns) * count_of(patchwork.rows);
    return is_little ? std::optional(std::move(patches)) : std::nullopt;
}

std::vector<int32_t> room_for_patches(const Patchwork& patchwork, std::span<const int32_t> whole_header) {
    std::vector<int32_t> room(whole_header.begin(), whole_header.begin() + header_length);
    room.resize(header_length +
                most_patches * (task_length * count_of(patchwork.rows) + span_length * patchwork.stages));
    return room;
}

Launch write_patches(Plan& plan, std::span<const Patch> patches) {
    const Patchwork& patchwork = plan.patchwork.value();
    Numbers& table = plan.table;
    int task = patchwork.header + header_length;
    int spans = task + most_patches * task_length * count_of(patchwork.rows);
    int64_t work = 0;
    for (const Patch& patch : patches) {
        for (int at = 0; at < span_length * patchwork.stages; at += span_length) {
            Span run;
            for (int column = patch.columns.begin; column < patch.columns.end; ++column) {
                const int own = patchwork.columns[column].listed_at + at;
                std::copy_n(&table[own], span_length, &table[spans + at]);
                run = run.joined({table[own], table[own + 1]});
            }
            table[spans + at] = run.begin;
            table[spans + at + 1] = run.end;
        }
        for (int row = patch.rows.begin; row < patch.rows.end; ++row) {
            table[task++] = patchwork.rows[row].listed_at;
            table[task++] = spans;
        }
        spans += span_length * patchwork.stages;
        const Size size = patch.output(patchwork).size;
        work += int64_t{size.width} * size.height;
    }
    Launch launch = plan.launches.at(0);
    const int workers = static_cast<int>(std::clamp<int64_t>(work / least_work_for_a_thread, 1, table[launch.header]));
    table[patchwork.header] = workers;
    table[patchwork.header + header_length - 1] = (task - patchwork.header - header_length) / task_length;
    launch.header = patchwork.header;
    launch.work_items.width = workers == 1 ? 1 : launch.work_items.width;
    return launch;
}

}  // namespace vidweir
