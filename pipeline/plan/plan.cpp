#include "pipeline/plan/plan.hpp"

#include "pipeline/plan/assembly.hpp"
#include "pipeline/plan/composition.hpp"
#include "pipeline/plan/patches.hpp"
#include "pipeline/plan/pixel_access.hpp"

namespace vidweir {

size_t Plan::bytes_in(const std::array<bool, first_internal_plane>& planes, int first) const {
    size_t bytes = 0;
    for (int plane = first; plane < first_internal_plane; ++plane) {
        const VideoFormat& format = plane < first_output_plane ? input : output;
        const Size size = planes.at(plane) ? format.pixels->plane_bytes(plane % max_planes, format.size) : Size{};
        bytes += static_cast<size_t>(size.width) * size.height;
    }
    return bytes;
}

Plan make_plan(const VideoFormat& input, const Recipe& recipe, const Target& target) {
    Graph graph;
    Plan plan{input, {}, target.schedule};
    Picture picture = compose(graph, recipe, target.fused, plan);
    plan.output = output_format(picture, input, recipe);

    store_picture(std::move(picture), recipe, plan);

    const std::vector<Pass> passes = split_into_passes(graph, target.schedule, recipe.measures_apart);
    if (recipe.converts_patches) {
        plan.patchwork = cut_into_cells(graph, passes, plan);
    }
    Assembly assembly(graph, passes, plan);
    for (const Pass& pass : passes) {
        if (pass.transform) {
            assembly.place_transform(pass, target.schedule == Schedule::strips ? target.workers : 0);
        } else if (target.schedule == Schedule::strips) {
            lay_out_strips(pass, target.workers, assembly, plan.patchwork);
        } else {
            lay_out_grid(pass, assembly);
        }
        assembly.end_pass(pass);
        if (pass.measures) {
            plan.measuring_launches = plan.launches.size();
            plan.touched_to_measure = plan.touched;
        }
    }
    assembly.finish(target.cached_bytes);
    plan.remembers = graph.has_sheet(Sheet::Kind::alternating);
    plan.keeps_nothing =
        !plan.remembers && !graph.has_sheet(Sheet::Kind::lasting) && !graph.has_sheet(Sheet::Kind::table);
    return plan;
}

}  // namespace vidweir
