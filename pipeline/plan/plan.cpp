#include "pipeline/plan/plan.hpp"

#include "pipeline/filters/geometry.hpp"
#include "pipeline/plan/assembly.hpp"
#include "pipeline/plan/pixel_access.hpp"

namespace vidweir {
namespace {

/// Strips compute this many rows twice at each edge. Past it, a trip through memory is the cheaper.
constexpr int longest_reach = 48;

std::vector<Station> apply_chain(Picture& picture, const Chain& chain, bool fused) {
    std::vector<Station> stations;
    bool is_first = true;
    for (const Filter& filter : chain) {
        stations.push_back({filter.id, picture.size(), picture.from_source.inverse()});
        if (!filter.enabled) {
            continue;
        }
        const std::vector<Channel*> channels = picture.channels();
        const auto too_far = [](const Channel* channel) { return channel->signal.reach() > longest_reach; };
        if (!std::exchange(is_first, false) && (!fused || std::ranges::any_of(channels, too_far))) {
            for (Channel* channel : channels) {
                channel->signal = channel->signal.across_passes();
            }
        }
        at_place(filter.id, [&] { filter.type->apply(picture, filter); });
    }
    for (Station& station : stations) {
        station.onwards = station.onwards.then(picture.from_source);
    }
    return stations;
}

/// For each pass, the internal planes that no later pass reads.
std::vector<std::set<int>> last_reads(const Graph& graph, const std::vector<Pass>& passes) {
    std::vector<std::set<int>> reads(passes.size());
    std::set<int> seen;
    for (int index = count_of(passes) - 1; index >= 0; --index) {
        for (const Stage& stage : passes[index].stages) {
            for (const NodeId member : stage.members) {
                const auto* load = graph[member].as<operation::Load>();
                if (load != nullptr && load->component.plane >= first_internal_plane &&
                    seen.insert(load->component.plane).second) {
                    reads[index].insert(load->component.plane);
                }
            }
        }
    }
    return reads;
}

}  // namespace

Plan make_plan(const VideoFormat& input, const Recipe& recipe, const Target& target) {
    Graph graph;
    Picture picture = load_picture(graph, input);
    std::vector<Station> stations = apply_chain(picture, recipe.chain, target.fused);
    if (recipe.size && output_format(picture, input, recipe).size != recipe.size) {
        fit_picture(picture, *recipe.size, recipe.pixel_aspect);
    }
    Plan plan{input, output_format(picture, input, recipe), target.schedule};
    plan.stations = std::move(stations);
    store_picture(std::move(picture), recipe, plan);

    const std::vector<Pass> passes = split_into_passes(graph, target.schedule);
    Assembly assembly(graph, choose_lanes(graph, passes, target.schedule), plan);
    const std::vector<std::set<int>> spent = last_reads(graph, passes);
    for (size_t index = 0; index < passes.size(); ++index) {
        if (target.schedule == Schedule::strips) {
            lay_out_strips(passes[index], target.workers, assembly);
        } else {
            lay_out_grid(passes[index], assembly);
        }
        for (const int plane : spent[index]) {
            assembly.release_internal(plane);
        }
    }
    assembly.finish();
    return plan;
}

}  // namespace vidweir
