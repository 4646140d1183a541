#include "pipeline/plan/assembly.hpp"

#include "kernels/sources.hpp"

namespace vidweir {
namespace {

/// Reads run a few vectors past the end of a row, so the last one needs something behind it.
constexpr int spare_lines = 16;

std::string describe(const Graph& graph, const Stage& stage) {
    std::vector<std::string> steps;
    const auto note = [&](std::string step) {
        if (std::ranges::find(steps, step) == steps.end()) {
            steps.push_back(std::move(step));
        }
    };
    for (const NodeId member : stage.members) {
        const Node& node = graph[member];
        const auto* load = node.as<operation::Load>();
        const auto* store = node.as<operation::Store>();
        if (load != nullptr) {
            const int plane = load->component.plane;
            note(plane < first_output_plane ? fmt::format("load plane {}", plane) : "load floats");
        } else if (store != nullptr) {
            const int plane = store->plane - first_output_plane;
            note(plane < max_planes ? fmt::format("store plane {}", plane) : "store floats");
        } else if (const auto* call = node.as<operation::Call>()) {
            note(std::string(call->snippet.function));
        } else if (node.moves_along()) {
            note(fmt::format("{} {}", node.as<operation::Shift>() != nullptr ? "read other" : "resample",
                             node.moves_along() == Axis::x ? "columns" : "rows"));
        }
    }
    return fmt::format("{}x{}: {}", stage.size.width, stage.size.height, fmt::join(steps, ", "));
}

}  // namespace

Assembly::Assembly(const Graph& graph, LaneType lanes, Plan& plan)
    : graph_(graph), lanes_(std::move(lanes)), plan_(plan) {
    // The first line holds the counters of kernels/strips.cl.
    arena_.take(spare_lines);
}

void Assembly::measure_margins(const Pass& pass) {
    margins_.clear();
    for (const NodeId kept : pass.kept) {
        margins_[kept] = {};
    }
    for (const Stage& stage : pass.stages) {
        for (const NodeId member : stage.members) {
            const Node& node = graph_[member];
            if (node.moves_along() == Axis::x && pass.kept.contains(node.inputs[0])) {
                const Span read = node.columns_read({0, node.size.width});
                Margins& margins = margins_[node.inputs[0]];
                margins = {std::max(margins.left, -read.begin),
                           std::max(margins.right, read.end - graph_[node.inputs[0]].size.width)};
            }
        }
    }
}

std::vector<PlacedStage> Assembly::place(const Pass& pass) {
    measure_margins(pass);
    std::vector<PlacedStage> placed;
    auto& lines = plan_.passes.emplace_back();
    for (const Stage& stage : pass.stages) {
        for (const NodeId root : stage.roots) {
            const auto* store = graph_[root].as<operation::Store>();
            if (store != nullptr && store->plane >= first_internal_plane) {
                internal_[store->plane] = take_plane(graph_[root].size);
            }
        }
        placed.push_back(place(stage));
        lines.push_back(describe(graph_, stage));
    }
    return placed;
}

PlacedStage Assembly::place(const Stage& stage) {
    StageCode code = write_stage(graph_, stage, margins_, lanes_);
    files_.merge(code.files);
    const auto [function, is_new] = functions_.emplace(code.function, fmt::format("stage{}", functions_.size()));
    if (is_new) {
        code_ += fmt::format("\nSTAGE {}{}", function->second, code.function);
    }
    std::string planes;
    for (const int plane : code.data.planes()) {
        planes += fmt::format(", PLANE({})", plane);
        plan_.touched.at(plane) = true;
    }
    PlacedStage placed{&stage, fmt::format("{}(STAGE_ARGUMENTS{});", function->second, planes),
                       append(code.data.fixed()), code.data.fields()};
    for (Field& field : placed.fields) {
        if (field.kind == Field::Kind::internal) {
            for (int32_t& row : field.values) {
                row = internal_.at(field.subject).line_of(row);
            }
        }
    }
    return placed;
}

int Assembly::append(const std::vector<int32_t>& numbers) {
    plan_.table.resize(round_up(plan_.table.size(), line_length));
    plan_.table.insert(plan_.table.end(), numbers.begin(), numbers.end());
    return count_of(plan_.table) - count_of(numbers);
}

void Assembly::launch(const std::string& body, Size work_items, Size group, int header) {
    const auto [kernel, is_new] = kernels_.emplace(body, fmt::format("launch{}", kernels_.size()));
    if (is_new) {
        code_ += fmt::format("\nPASS({},{})\n", kernel->second, body);
    }
    plan_.launches.push_back({kernel->second, work_items, group, header});
}

FloatPlane Assembly::take_plane(Size size) {
    // A stage writes whole turns of its loop, which are at most two lines.
    const int lines_per_row = round_up(size.width, 2 * line_length) / line_length;
    return {arena_.take(static_cast<int64_t>(lines_per_row) * size.height), lines_per_row, size.height};
}

void Assembly::release(const FloatPlane& plane) {
    arena_.release(plane.first, static_cast<int64_t>(plane.lines_per_row) * plane.height);
}

void Assembly::finish() {
    if (plan_.launches.empty()) {
        return;
    }
    std::vector<std::string_view> files{"common.cl", "scalar/lanes.cl", "floats.cl", "scalar/pixels.cl", "grid.cl"};
    if (lanes_.is_fixed_point()) {
        files = {"common.cl", "vectors.cl", "fixed/lanes.cl", "fixed/pixels.cl", "strips.cl"};
    } else if (plan_.schedule == Schedule::strips) {
        files = {"common.cl", "vectors.cl", "wide/lanes.cl", "floats.cl", "wide/pixels.cl", "strips.cl"};
    }
    files.insert(files.end(), files_.begin(), files_.end());
    for (const std::string_view file : files) {
        plan_.source += fmt::format("{}\n", kernel_sources().at(file));
    }
    plan_.source += "// Written for this chain.\n" + code_;
    plan_.arena_bytes = (static_cast<size_t>(arena_.size()) + spare_lines) * line_length * sizeof(float);
}

}  // namespace vidweir
