#include "pipeline/plan/fixed_point.hpp"

#include <cmath>

#include "pipeline/plan/column_taps.hpp"

namespace vidweir {
namespace {

/// As kernels/fixed/pixels.cl loads bytes.
constexpr int loaded_point = 6;
constexpr double largest_error = 0.2;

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

std::optional<Bounds> bounds_of(const Node& node, const std::map<NodeId, Bounds>& known) {
    if (const auto* load = node.as<operation::Load>()) {
        return load->sample == Sample::byte ? std::optional(Bounds{0, 255}) : std::nullopt;
    }
    if (const auto* store = node.as<operation::Store>()) {
        const auto is_close = [&](NodeId input) {
            return known.at(input).error <= largest_error && known.at(input).point >= 0;
        };
        return store->sample == Sample::byte && std::ranges::all_of(node.inputs, is_close) ? std::optional(Bounds{})
                                                                                           : std::nullopt;
    }
    if (node.as<operation::Shift>() != nullptr || node.as<operation::Decimate>() != nullptr) {
        return known.at(node.inputs[0]);
    }
    if (const auto* call = node.as<operation::Call>(); call != nullptr && call->snippet.file.empty() && !call->extras) {
        // The lesser or the greater of two.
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
                const std::optional<Bounds> bounds = bounds_of(graph[member], known);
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
