#include "pipeline/plan/assembly.hpp"

namespace vidweir {
namespace {

using Planes = std::map<NodeId, Block>;

std::vector<int32_t> bands_of(const PlacedStage& placed, int bands, const Planes& planes) {
    std::vector<int32_t> numbers;
    for (int band = 0; band < bands; ++band) {
        for (const BandField& field : placed.fields) {
            numbers.push_back(field.kind == BandField::Kind::number
                                  ? field.values[band]
                                  : planes.at(field.subject).line_of(field.values[band]));
        }
    }
    return numbers;
}

/// A launch costs the host more time than most stages cost a GPU, so those that need not wait for each other share one.
void launch_together(const std::vector<PlacedStage>& stages, const Planes& planes, Assembly& assembly) {
    constexpr Size group{64, 4};
    Size work_items;
    std::map<std::string, int> calls;
    std::string cases;
    // A `Header` of kernels/grid.cl for each.
    std::vector<int32_t> headers;
    for (const PlacedStage& placed : stages) {
        const Stage& stage = *placed.stage;
        const auto [call, is_new] = calls.emplace(placed.call, count_of(calls));
        cases += is_new ? placed.as_case(call->second) : "";
        const int bands = placed.is_idle ? 0 : stage.bands();
        const int top =
            std::exchange(work_items.height, work_items.height + round_up(std::max(1, bands), group.height));
        work_items.width =
            std::max(work_items.width, round_up(divide_up(stage.size.width, stage.vectors), group.width));
        headers.insert(headers.end(),
                       {top, work_items.height, call->second, stage.size.width, stage.vectors, placed.fixed, bands,
                        assembly.append(bands_of(placed, bands, planes)), count_of(placed.fields)});
    }
    assembly.launch(cases, work_items, group, assembly.append(headers));
}

}  // namespace

void lay_out_grid(const Pass& pass, Assembly& assembly) {
    std::map<int, std::vector<PlacedStage>> levels;
    std::map<NodeId, int> last_reads;
    for (const PlacedStage& placed : assembly.place(pass)) {
        levels[placed.stage->depth].push_back(placed);
        for (const NodeId source : placed.stage->sources) {
            last_reads[source] = placed.stage->depth;
        }
    }
    Planes planes;
    for (const auto& [depth, stages] : levels) {
        for (const PlacedStage& placed : stages) {
            for (const NodeId root : placed.stage->roots) {
                if (pass.kept.contains(root)) {
                    planes[root] = take_block(assembly.arena(), {assembly.graph()[root].size});
                }
            }
        }
        launch_together(stages, planes, assembly);
        for (const auto& [source, last_read] : last_reads) {
            if (last_read == depth) {
                assembly.arena().release(planes.at(source).first, planes.at(source).lines());
            }
        }
    }
}

}  // namespace vidweir
