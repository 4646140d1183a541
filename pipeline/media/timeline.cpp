#include "pipeline/media/timeline.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace vidweir {
namespace {

constexpr int64_t second = 1'000'000;
constexpr int64_t longest_gap = 10 * second;
constexpr int64_t most_jitter = second / 10;
/// How far apart in a stream the packets of one moment may lie.
constexpr int64_t most_skew = 2 * second;

}  // namespace

int64_t Timeline::offset_for(int track, int64_t time, int64_t duration) {
    latest_offset_ = latest_offset_.value_or(-time);
    Clock& clock = clocks_.try_emplace(track, Clock{*latest_offset_, time + *latest_offset_}).first->second;
    const int64_t passed = time + clock.offset - clock.last;
    const bool has_jumped = passed < -most_jitter || (passed > longest_gap && !gaps_are_real_);
    // Tracks jump together. Following one that has already done so keeps them in step.
    const int64_t late = time + *latest_offset_ - clock.end();
    const bool would_meet = is_near_another(track, time + *latest_offset_);
    // After a pause, a track's own times may not show that the others have jumped.
    const bool has_paused = !gaps_are_real_ && end() - clock.heard_at > most_skew;
    const bool has_strayed = has_paused && would_meet && !is_near_another(track, time + clock.offset);
    if (has_jumped || has_strayed) {
        const bool follows =
            late > -most_jitter ? late < second || would_meet : would_meet && clock.offset != *latest_offset_;
        clock.offset = follows ? *latest_offset_ : (gaps_are_real_ ? clock.end() : end()) - time;
        clock.left_off = clock.end();
        latest_offset_ = clock.offset;
    } else if (passed > 0 && duration <= 0) {
        clock.step = passed;
    }
    clock.step = duration > 0 ? duration : clock.step;
    clock.last = time + clock.offset;
    clock.heard_at = end();
    return clock.offset;
}

bool Timeline::overlaps(int track) const {
    const auto found = clocks_.find(track);
    return found != clocks_.end() && found->second.end() < found->second.left_off;
}

bool Timeline::is_near_another(int track, int64_t time) const {
    return std::ranges::any_of(clocks_, [&](const auto& other) {
        return other.first != track && std::abs(time - other.second.last) < most_skew;
    });
}

int64_t Timeline::end() const {
    return std::ranges::max(clocks_ | std::views::values | std::views::transform(&Clock::end));
}

}  // namespace vidweir
