#include "pipeline/plan/column_taps.hpp"

#include <bit>
#include <map>

#include "pipeline/graph/graph.hpp"

namespace vidweir {
namespace {

/// The padding of the last group leaves some freedom in where an output's reads start.
int choose_pairing(const Resampler& resampler) {
    const int freedom = round_up(resampler.taps(), tap_group) - resampler.taps();
    for (const int distance : {4, 2, 1}) {
        bool fits = true;
        for (int x = 0; x < resampler.period() && fits; ++x) {
            fits = std::abs(resampler.first(x + distance) - resampler.first(x) - tap_group) <= freedom;
        }
        if (fits) {
            return distance;
        }
    }
    return 0;
}

/// What one lane computes.
struct Run {
    int output = 0;
    int first = 0;
};

/// Lanes n and n + 4 are read together. `x` is the vector's first output.
Run run_of(const Resampler& resampler, int pairing, int x, int lane) {
    if (pairing == 0) {
        const int output = std::min(x + lane, resampler.size() - 1);
        return {output, resampler.first(output)};
    }
    const int pair = lane % 4;
    const int member = lane / 4 % 2;
    const int earlier = x + lane / 8 * 8 + pair / pairing * 2 * pairing + pair % pairing;
    const int first = std::min(resampler.first(earlier), resampler.first(earlier + pairing) - tap_group);
    return {earlier + member * pairing, first + member * tap_group};
}

}  // namespace

ColumnTaps::ColumnTaps(const Resampler& resampler, int lanes)
    : groups(divide_up(resampler.taps(), tap_group)), pairing(lanes > 1 ? choose_pairing(resampler) : 0) {
    // Vectors at the same phase share their weights, which then stay in cache.
    std::map<int, int32_t> by_phase;
    // A stage's loop may run a few vectors past the last column, and then repeats the last vector.
    for (int next = 0; next < resampler.size() + 4 * lanes; next += lanes) {
        const int x = std::min(next, (resampler.size() - 1) / lanes * lanes);
        const auto [start, is_new] = by_phase.emplace(x % resampler.period(), weights.size());
        starts.push_back(start->second);
        weights.resize(weights.size() + (is_new ? lanes * groups * tap_group : 0));
        for (int lane = 0; lane < lanes; ++lane) {
            const Run run = run_of(resampler, pairing, x, lane);
            firsts.push_back(run.first);
            // By group, then by lane in steps of four, then by tap.
            const int place = lane % 4 * divide_up(lanes, 4) + lane / 4;
            int tap = resampler.first(run.output) - run.first;
            for (const float weight : is_new ? resampler.weights(run.output) : std::span<const float>{}) {
                weights[start->second + (tap / tap_group * lanes + place) * tap_group + tap % tap_group] =
                    std::bit_cast<int32_t>(weight);
                ++tap;
            }
        }
    }
}

}  // namespace vidweir
