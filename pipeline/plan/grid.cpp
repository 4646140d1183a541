#include "pipeline/plan/assembly.hpp"

namespace vidweir {

void lay_out_grid(const Pass& pass, Assembly& assembly) {
    std::map<NodeId, const Stage*> last_readers;
    for (const Stage& stage : pass.stages) {
        for (const NodeId source : stage.sources) {
            last_readers[source] = &stage;
        }
    }
    std::map<NodeId, Block> planes;
    for (const PlacedStage& placed : assembly.place(pass)) {
        const Stage& stage = *placed.stage;
        for (const NodeId root : stage.roots) {
            if (pass.kept.contains(root)) {
                planes[root] = take_block(assembly.arena(), {assembly.graph()[root].size});
            }
        }
        // A `Header` of kernels/grid.cl, then the bands.
        std::vector<int32_t> numbers{stage.size.width, stage.vectors, stage.bands(), placed.fixed,
                                     count_of(placed.fields)};
        for (int band = 0; band < stage.bands(); ++band) {
            for (const BandField& field : placed.fields) {
                const bool is_kept =
                    field.kind == BandField::Kind::kept_read || field.kind == BandField::Kind::kept_write;
                numbers.push_back(is_kept ? planes.at(field.subject).line_of(field.values[band]) : field.values[band]);
            }
        }
        constexpr Size group{64, 4};
        const Size work_items{round_up(divide_up(stage.size.width, stage.vectors), group.width),
                              round_up(stage.bands(), group.height)};
        assembly.launch(" " + placed.call, work_items, group, assembly.append(numbers));
        for (const NodeId source : stage.sources) {
            if (last_readers.at(source) == &stage) {
                assembly.arena().release(planes.at(source).first, planes.at(source).lines());
            }
        }
    }
}

}  // namespace vidweir
