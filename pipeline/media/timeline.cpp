#include "pipeline/media/timeline.hpp"

#include <algorithm>
#include <cstdlib>

namespace vidweir {
namespace {

constexpr int64_t second = 1'000'000;
constexpr int64_t longest_gap = 10 * second;
constexpr int64_t most_jitter = second / 10;
constexpr int64_t most_skew = 2 * second;

}  // namespace

int64_t Timeline::offset_for(int track, int64_t time, int64_t duration) {
    latest_offset_ = latest_offset_.value_or(-time);
    Clock& clock = clocks_.try_emplace(track, Clock{*latest_offset_, time + *latest_offset_}).first->second;
    const int64_t passed = time + clock.offset - clock.last;
    if (passed < -most_jitter || (passed > longest_gap && !gaps_are_real_)) {
        // Tracks jump together. Following one that has already done so keeps them in step.
        const int64_t expected = clock.last + clock.step;
        const int64_t late = time + *latest_offset_ - expected;
        // A track that paused while another ran on has not jumped at all.
        const bool meets_another = std::ranges::any_of(clocks_, [&](const auto& other) {
            return other.first != track && std::abs(expected + late - other.second.last) < most_skew;
        });
        clock.offset = late > -most_jitter && (late < second || meets_another) ? *latest_offset_ : expected - time;
        latest_offset_ = clock.offset;
    } else if (passed > 0 && duration <= 0) {
        clock.step = passed;
    }
    clock.step = duration > 0 ? duration : clock.step;
    clock.last = time + clock.offset;
    return clock.offset;
}

}  // namespace vidweir
