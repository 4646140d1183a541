#include "pipeline/plan/assembly.hpp"

#include "kernels/sources.hpp"
#include "pipeline/plan/copies.hpp"

namespace vidweir {
namespace {

/// Reads run a few vectors past the end of a row, so the last one needs something behind it.
constexpr int spare_lines = 16;

/// The first line holds the counters of kernels/strips.cl.
Arena with_counters() {
    Arena arena;
    arena.take(spare_lines);
    return arena;
}

/// Stores past the cache wait in a few buffers until they fill a line, and take up to three times as long if many are
/// open.
bool writes_many_partial_lines(const Graph& graph, const Stage& stage, int lanes) {
    int open_lines = 0;
    for (const NodeId root : stage.roots) {
        const auto* store = graph[root].as<operation::Store>();
        if (store != nullptr && lanes * count_of(graph[root].inputs) * bytes_of(store->sample) < 64) {
            open_lines += stage.rows_of(graph[root]);
        }
    }
    return open_lines > 2;
}

std::string describe(const Graph& graph, const Stage& stage) {
    std::vector<std::string> steps;
    const auto note = [&](std::string step) {
        if (!std::ranges::contains(steps, step)) {
            steps.push_back(std::move(step));
        }
    };
    for (const NodeId member : stage.members) {
        const Node& node = graph[member];
        const auto* load = node.as<operation::Load>();
        const auto* store = node.as<operation::Store>();
        if (load != nullptr) {
            const int plane = load->component.plane;
            note(plane < first_output_plane ? fmt::format("load plane {}", plane) : "load a sheet");
        } else if (store != nullptr) {
            const int plane = store->plane - first_output_plane;
            note(plane < max_planes ? fmt::format("store plane {}", plane) : "store a sheet");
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

Assembly::Assembly(const Graph& graph, const std::vector<Pass>& passes, Plan& plan)
    : graph_(graph),
      lanes_(choose_lanes(graph, passes, plan.schedule)),
      plan_(plan),
      arena_(with_counters()),
      places_(graph, passes, arena_, plan) {}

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
    places_.begin_pass(pass);
    std::vector<PlacedStage> placed;
    auto& lines = plan_.passes.emplace_back();
    for (const Stage& stage : pass.stages) {
        placed.push_back(place(stage));
        lines.push_back(describe(graph_, stage) + (placed.back().is_idle ? " (idle at these values)" : ""));
    }
    return placed;
}

PlacedStage Assembly::place(const Stage& stage) {
    StageCode code = write_stage(graph_, places_, stage, margins_, lanes_);
    files_.merge(code.files);
    const auto [function, is_new] = functions_.emplace(code.function, fmt::format("stage{}", functions_.size()));
    if (is_new) {
        code_ += fmt::format("\nSTAGE {}{}", function->second, code.function);
    }
    needs_cache_ |= writes_many_partial_lines(graph_, stage, lanes_.count);
    const bool is_idle = share_planes_if_idle(stage);
    std::string planes;
    for (const int plane : code.data.planes()) {
        planes += fmt::format(", {}({})", plane < first_output_plane ? "INPUT" : "OUTPUT", plane);
        plan_.touched.at(plane) |= !is_idle;
        coded_.at(plane) = true;
    }
    for (const NodeId member : stage.members) {
        for (const SheetId sheet : graph_[member].sheets()) {
            if (sheet < first_output_plane && graph_[member].as<operation::Call>() != nullptr) {
                plan_.read_as_sheet.at(sheet) = true;
            }
        }
    }
    return {&stage, fmt::format("{}(STAGE_ARGUMENTS{});", function->second, planes), append(code.data.fixed()),
            code.data.fields(), is_idle};
}

bool Assembly::share_planes_if_idle(const Stage& stage) {
    auto unchanged = plan_.unchanged;
    for (const NodeId root : stage.roots) {
        const std::optional<int> source = plane_copied_by(graph_, root, Proviso::with_present_values);
        if (!source) {
            return false;
        }
        unchanged.at(graph_[root].as<operation::Store>()->plane - first_output_plane) = PlaneView{*source};
    }
    plan_.unchanged = unchanged;
    return true;
}

void Assembly::place_transform(const Pass& pass, int workers) {
    places_.begin_pass(pass);
    const Node& node = graph_[pass.transform.value()];
    const auto [sheet, is_real, is_inverse] = *node.as<operation::Transform>();
    const size_t offset = sizeof(float) * line_length * places_[sheet].first;
    plan_.launches.push_back({"",
                              {},
                              {},
                              0,
                              FourierLaunch{{node.size, graph_.sheet(sheet).row_bytes(), is_real, workers},
                                            offset,
                                            is_inverse,
                                            graph_.sheet(sheet).kind == Sheet::Kind::table}});
    plan_.passes.push_back({fmt::format("{}x{}: {}{} Fourier transform", node.size.width, node.size.height,
                                        is_inverse ? "inverse " : "", is_real ? "real" : "complex")});
}

int Assembly::append(const std::vector<int32_t>& numbers) {
    plan_.table.resize(round_up(plan_.table.size(), line_length));
    plan_.table.append_range(numbers);
    return count_of(plan_.table) - count_of(numbers);
}

void Assembly::launch(const std::string& cases, Size work_items, Size group, int header) {
    const auto [kernel, is_new] = kernels_.emplace(cases, fmt::format("launch{}", kernels_.size()));
    if (is_new) {
        code_ += fmt::format("\nPASS({},{})\n", kernel->second, cases);
    }
    plan_.launches.push_back({kernel->second, work_items, group, header});
}

void Assembly::finish(uint64_t cached_bytes) {
    if (plan_.launches.empty()) {
        return;
    }
    if (plan_.schedule == Schedule::strips && !needs_cache_ &&
        plan_.bytes_in(coded_, first_output_plane) > cached_bytes) {
        plan_.source = "#define PAST_CACHE\n";
    }
    std::vector<std::string_view> files{"common.cl",       "scalar/lanes.cl", "floats.cl", "scalar/pixels.cl",
                                        "scalar/cells.cl", "sheets.cl",       "grid.cl"};
    if (lanes_.is_fixed_point()) {
        files = {"common.cl", "vectors.cl", "fixed/lanes.cl", "fixed/pixels.cl", "strips.cl"};
    } else if (plan_.schedule == Schedule::strips) {
        files = {"common.cl",      "vectors.cl",    "wide/lanes.cl", "floats.cl",
                 "wide/pixels.cl", "wide/cells.cl", "sheets.cl",     "strips.cl"};
    }
    for (const auto& [file, text] : files_) {
        if (text.empty()) {
            files.push_back(file);
        }
    }
    for (const std::string_view file : files) {
        plan_.source += fmt::format("{}\n", kernel_sources().at(file));
    }
    const auto lines_in = [](std::string_view text) { return static_cast<int>(std::ranges::count(text, '\n')); };
    for (const auto& [file, text] : files_) {
        if (!text.empty()) {
            const int line_before = lines_in(plan_.source) + lines_in(text.substr(0, text.find("\n\n") + 2));
            plan_.source += fmt::format("{}\n", text);
            plan_.user_files.push_back({std::string(file), line_before, lines_in(plan_.source)});
        }
    }
    plan_.source += "// Written for this chain.\n" + code_;
    plan_.arena_bytes = (static_cast<size_t>(arena_.size()) + spare_lines) * line_length * sizeof(float);
}

}  // namespace vidweir
