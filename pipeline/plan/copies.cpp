#include "pipeline/plan/copies.hpp"

#include <cmath>

#include "pipeline/filters/basics.hpp"

namespace vidweir {
namespace {

/// What a node makes of its first input, if that is so simple.
std::optional<Affine> affine_of(const Graph& graph, const Node& node, Proviso proviso) {
    if (const auto* sum = node.as<operation::Sum>(); sum != nullptr && sum->weights.size() == 1) {
        return Affine{sum->weights[0], sum->constant};
    }
    const auto* call = node.as<operation::Call>();
    if (call == nullptr) {
        return std::nullopt;
    }
    const auto is_ceiling = [](const Node& it) {
        return it.inputs.empty() && it.as<operation::Sum>() != nullptr && it.as<operation::Sum>()->constant >= 65536;
    };
    if (node.calls(basics::least) && is_ceiling(graph[node.inputs[1]])) {
        return Affine{};
    }
    if (proviso == Proviso::with_present_values) {
        return call->for_now;
    }
    return call->extras && call->extras->region ? std::optional(Affine{}) : std::nullopt;
}

/// The load that `id` is, but for what a store needs to round and shift it back.
const operation::Load* load_behind(const Graph& graph, NodeId id, const operation::Store& store, Proviso proviso) {
    Affine all;
    for (; const std::optional<Affine> own = affine_of(graph, graph[id], proviso); id = graph[id].inputs[0]) {
        all = {all.gain * own->gain, all.gain * own->offset + all.offset};
    }
    const auto* load = graph[id].as<operation::Load>();
    const bool is_same = std::abs(std::ldexp(all.gain, store.shift) - 1) < 1e-9 && std::abs(all.offset - 0.5) < 1e-6;
    return is_same && load != nullptr && load->sample == store.sample && load->bits == store.depth + store.shift
               ? load
               : nullptr;
}

}  // namespace

std::optional<int> plane_copied_by(const Graph& graph, NodeId store, Proviso proviso) {
    const auto* target = graph[store].as<operation::Store>();
    if (target == nullptr || target->plane >= first_internal_plane) {
        return std::nullopt;
    }
    const std::vector<NodeId>& samples = graph[store].inputs;
    std::optional<int> plane;
    for (int index = 0; index < count_of(samples); ++index) {
        const operation::Load* load = load_behind(graph, samples[index], *target, proviso);
        if (load == nullptr || load->component.plane >= first_output_plane ||
            load->component != Component{plane.value_or(load->component.plane), count_of(samples), index}) {
            return std::nullopt;
        }
        plane = load->component.plane;
    }
    return plane;
}

}  // namespace vidweir
