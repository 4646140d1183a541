#include "pipeline/plan/column_taps.hpp"

#include <array>
#include <bit>
#include <cmath>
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

/// Two 16-bit numbers as one entry of a table.
int32_t side_by_side(int first, int second) {
    return static_cast<int32_t>(static_cast<uint16_t>(first) | static_cast<uint32_t>(second) << 16U);
}

int window_start(const Resampler& resampler, int output) {
    const int x = output / 4 * 4;
    return std::min({resampler.first(x), resampler.first(x + 1), resampler.first(x + 2), resampler.first(x + 3)});
}

/// The picks, then each group's weights, for the outputs 0 to 3 and 8 to 11 from `x` on.
void append_windows(const Resampler& resampler, int x, int bits, std::vector<int32_t>& table) {
    const std::array outputs{x, x + 1, x + 2, x + 3, x + 8, x + 9, x + 10, x + 11};
    for (const int output : outputs) {
        // The positions of four bytes in a row.
        table.push_back(0x03020100 + 0x02020202 * (resampler.first(output) - window_start(resampler, output)));
    }
    for (int tap = 0; tap < resampler.taps(); tap += 2) {
        for (const int output : outputs) {
            const auto whole = [&](int index) {
                const float weight = index < resampler.taps() ? resampler.weights(output)[index] : 0;
                return static_cast<int>(std::lround(std::ldexp(weight, bits)));
            };
            table.push_back(side_by_side(whole(tap), whole(tap + 1)));
        }
    }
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

bool ColumnWindows::suit(const Resampler& resampler) {
    for (int x = 0; x < 4 * resampler.period(); ++x) {
        if (resampler.first(x) + 2 > window_start(resampler, x) + 8) {
            return false;
        }
    }
    return true;
}

int ColumnWindows::bits_for(const Resampler& resampler) {
    float largest = 0.99F;
    for (int phase = 0; phase < resampler.period(); ++phase) {
        for (const float weight : resampler.weights(phase)) {
            largest = std::max(largest, std::abs(weight));
        }
    }
    return std::ilogb(INT16_MAX / largest);
}

ColumnWindows::ColumnWindows(const Resampler& resampler) : groups(divide_up(resampler.taps(), 2)) {
    constexpr int lanes = 32;
    const int bits = bits_for(resampler);
    std::map<int, int32_t> by_phase;
    for (int next = 0; next < resampler.size() + 4 * lanes; next += lanes) {
        const int x = std::min(next, (resampler.size() - 1) / lanes * lanes);
        const auto [start, is_new] = by_phase.emplace(x % resampler.period(), table.size());
        starts.push_back(start->second);
        for (int lane = 0; lane < lanes; lane += 4) {
            firsts.push_back(window_start(resampler, x + lane));
            if (is_new && lane % 16 < 8) {
                append_windows(resampler, x + lane, bits, table);
            }
        }
    }
}

}  // namespace vidweir
