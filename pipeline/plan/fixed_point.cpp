#include "pipeline/plan/fixed_point.hpp"

#include <cmath>

#include "pipeline/filters/basics.hpp"
#include "pipeline/plan/column_taps.hpp"

namespace vidweir {
namespace {

/// As kernels/fixed/pixels.cl loads bytes.
constexpr int loaded_point = 6;
/// In codes: a fifth of what a result may be off by, at 8 bits and at 10.
constexpr double largest_byte_error = 0.2;
constexpr double largest_word_error = 0.4;

struct Bounds {
    double least = 0;
    double most = 0;
    double error = 0;
    int point = loaded_point;
};

struct Term {
    Bounds value;
    double weight = 1;
};

/// One of the sums that a node may be: a resampler has one for each phase, and an interleave for each input.
struct Alternative {
    std::vector<Term> terms;
    double constant = 0;
    /// If not 0, the weights have so many bits after their point, and only the finished sum is rounded.
    int wide_bits = 0;

    [[nodiscard]] Bounds with_point(int point) const {
        const double step = std::ldexp(1.0, -point);
        Bounds sum{constant, constant, wide_bits > 0 ? step / 2 : std::abs(std::remainder(constant, step)), point};
        for (const auto& [value, weight] : terms) {
            sum.least += std::min(value.least * weight, value.most * weight);
            sum.most += std::max(value.least * weight, value.most * weight);
            if (wide_bits > 0) {
                const double slip = std::abs(std::remainder(weight, std::ldexp(1.0, -wide_bits)));
                sum.error += std::abs(weight) * value.error + slip * std::max(-value.least, value.most);
                continue;
            }
            // The product is rounded, and so is the weight, to 15 bits.
            const double scaled = std::ldexp(weight, point - value.point);
            const double largest = std::ldexp(std::max(-value.least, value.most), value.point);
            const double rounding = 0.5 + largest * std::abs(std::remainder(scaled, 0x1p-15));
            sum.error += std::abs(weight) * value.error + (scaled == std::round(scaled) ? 0 : rounding * step);
        }
        return sum;
    }
};

/// None if the node is no plain sum.
std::vector<Alternative> alternatives_of(const Node& node, const std::map<NodeId, Bounds>& known) {
    std::vector<Alternative> alternatives;
    if (const auto* sum = node.as<operation::Sum>()) {
        Alternative& only = alternatives.emplace_back(Alternative{{}, sum->constant});
        for (size_t index = 0; index < node.inputs.size(); ++index) {
            only.terms.push_back({known.at(node.inputs[index]), sum->weights[index]});
        }
    } else if (const auto* resample = node.as<operation::Resample>()) {
        const Resampler& resampler = *resample->resampler;
        const bool is_across = resample->axis == Axis::x;
        const bool suits = !resampler.live() && resampler.taps() <= most_unrolled_taps &&
                           (!is_across || ColumnWindows::suit(resampler));
        const int wide_bits = is_across ? ColumnWindows::bits_for(resampler) : 0;
        for (int phase = 0; suits && phase < resampler.period(); ++phase) {
            Alternative& own = alternatives.emplace_back(Alternative{.terms = {}, .wide_bits = wide_bits});
            for (const float weight : resampler.weights(phase)) {
                own.terms.push_back({known.at(node.inputs[0]), weight * resample->gain});
            }
        }
    } else if (node.as<operation::Interleave>() != nullptr) {
        for (const NodeId input : node.inputs) {
            alternatives.push_back({{{known.at(input)}}});
        }
    }
    return alternatives;
}

std::optional<Bounds> bounds_of(const operation::Load& load) {
    if (load.sample == Sample::byte) {
        return Bounds{0, 255};
    }
    // A full word loses its last bit to the sign.
    const Bounds word{0, std::ldexp(1.0, load.bits) - 1, load.bits == 16 ? 1.0 : 0.0, 15 - load.bits};
    return load.sample == Sample::word && load.component.step <= 2 ? std::optional(word) : std::nullopt;
}

bool can_store(const operation::Store& store, const std::vector<NodeId>& inputs,
               const std::map<NodeId, Bounds>& known) {
    const bool is_byte = store.sample == Sample::byte;
    const auto is_close = [&](NodeId input) {
        return known.at(input).error <= (is_byte ? largest_byte_error : largest_word_error) &&
               known.at(input).point >= 0;
    };
    const bool fits = is_byte || (store.depth == 10 && inputs.size() <= 2);
    return fits && std::ranges::all_of(inputs, is_close);
}

std::optional<Bounds> with_dither(Bounds code) {
    ++code.most;
    // An error of one step would put specks on exact codes such as black.
    const bool fits = code.point == loaded_point && std::ldexp(code.error, code.point) < 1 &&
                      std::ldexp(code.most, code.point) <= INT16_MAX;
    return fits ? std::optional(code) : std::nullopt;
}

/// For a call whose last input is a live value: its bounds, and that value as the snippet takes it.
struct LiveCall {
    Bounds bounds;
    double number = 0;
};

std::optional<LiveCall> live_call(const Graph& graph, const Node& node, const std::map<NodeId, Bounds>& known) {
    const bool is_pair = node.calls(basics::add_tap_pair);
    if (!is_pair && !node.calls(basics::weigh_centre_tap) && !node.calls(basics::exceeds)) {
        return std::nullopt;
    }
    const double live = graph[node.inputs.back()].as<operation::Live>()->value;
    if (node.calls(basics::exceeds)) {
        const Bounds value = known.at(node.inputs[0]);
        // Rounded down, a level parts the same values.
        return value.error == 0 ? std::optional(LiveCall{{0, 1, 0, 0}, std::floor(std::ldexp(live, value.point))})
                                : std::nullopt;
    }
    const Bounds value = known.at(node.inputs[is_pair ? 1 : 0]);
    const double weight = is_pair ? 2 * live : live;
    const double largest = std::max(-value.least, value.most) + value.error;
    Bounds sum = is_pair ? known.at(node.inputs[0]) : Bounds{.point = value.point + 1};
    sum.least += weight * value.least;
    sum.most += weight * value.most;
    // The product and the weight are rounded. The worst is assumed, or the choice of lanes would change with the
    // weights.
    sum.error += weight * value.error + std::ldexp(0.5, -sum.point) + largest * (is_pair ? 0x1p-16 : 0x1p-15);
    const bool fits =
        weight >= 0 && weight <= 1 &&
        std::ldexp(std::max({largest, sum.most + sum.error, sum.error - sum.least}), sum.point) <= INT16_MAX;
    return fits ? std::optional(LiveCall{sum, std::round(weight * 0x1p15)}) : std::nullopt;
}

std::optional<Bounds> bounds_of(const Node& node, const std::map<NodeId, Bounds>& known) {
    if (const auto* load = node.as<operation::Load>()) {
        return bounds_of(*load);
    }
    if (const auto* store = node.as<operation::Store>()) {
        return can_store(*store, node.inputs, known) ? std::optional(Bounds{}) : std::nullopt;
    }
    if (node.as<operation::Live>() != nullptr || node.as<operation::Coordinate>() != nullptr) {
        // It may be anything, so it serves only in a `LiveCall`, or to dither.
        return Bounds{.error = UINT32_MAX};
    }
    if (node.calls(basics::dithered)) {
        return with_dither(known.at(node.inputs[0]));
    }
    if (node.as<operation::Shift>() != nullptr || node.as<operation::Decimate>() != nullptr) {
        return known.at(node.inputs[0]);
    }
    if (node.calls(basics::least) || node.calls(basics::greatest)) {
        const Bounds a = known.at(node.inputs[0]);
        const Bounds b = known.at(node.inputs[1]);
        const Bounds either{std::min(a.least, b.least), std::max(a.most, b.most), std::max(a.error, b.error), a.point};
        return a.point == b.point ? std::optional(either) : std::nullopt;
    }
    const std::vector<Alternative> alternatives = alternatives_of(node, known);
    for (int point = loaded_point; !alternatives.empty() && point >= -loaded_point; --point) {
        Bounds all = alternatives[0].with_point(point);
        for (const Alternative& alternative : alternatives) {
            const Bounds own = alternative.with_point(point);
            all = {std::min(all.least, own.least), std::max(all.most, own.most), std::max(all.error, own.error), point};
        }
        if (std::ldexp(std::max(-all.least, all.most) + all.error, point) <= INT16_MAX) {
            return all;
        }
    }
    return std::nullopt;
}

}  // namespace

LaneType choose_lanes(const Graph& graph, const std::vector<Pass>& passes, Schedule schedule) {
    if (schedule == Schedule::grid) {
        return {1};
    }
    std::map<NodeId, Bounds> known;
    LaneType fixed_point{32};
    for (const Pass& pass : passes) {
        for (const Stage& stage : pass.stages) {
            for (const NodeId member : stage.members) {
                const Node& node = graph[member];
                std::optional<Bounds> bounds = bounds_of(node, known);
                if (const std::optional<LiveCall> call = live_call(graph, node, known)) {
                    bounds = call->bounds;
                    fixed_point.lives[node.inputs.back()] =
                        static_cast<int16_t>(std::clamp<double>(call->number, INT16_MIN, INT16_MAX));
                }
                if (!bounds) {
                    return {16};
                }
                known[member] = *bounds;
                fixed_point.points[member] = bounds->point;
            }
        }
    }
    return fixed_point;
}

}  // namespace vidweir
