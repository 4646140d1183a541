#pragma once

#include <prometheus/histogram.h>

#include <atomic>
#include <deque>
#include <mutex>

#include "pipeline/live/settings.hpp"

namespace vidweir {

/// Values from about the last second, for figures that show how things are now. Safe across threads.
class RecentValues {
public:
    void add(double value);

    [[nodiscard]] double per_second() const;
    /// The value that `share` of them do not exceed, or 0 if there are none.
    [[nodiscard]] double percentile(double share) const;

private:
    mutable std::mutex mutex_;
    std::deque<std::pair<Clock::time_point, double>> values_;
};

/// What a frame goes through. `convert` is the wait for an output's own filters and format, and `total` runs from a
/// frame's last packet in to its encoded packet out.
enum class Step : uint8_t { decode, queue, filter, convert, encode, write, total };
inline constexpr std::array step_names{"decode", "queue", "filter", "convert", "encode", "write", "total"};

/// What a stream's threads count.
struct Tally {
    Tally();
    /// Notes that a step has ended now.
    void time(Step step, Clock::time_point start);

    std::atomic<int64_t> frames_in = 0;
    std::atomic<int64_t> frames_out = 0;
    std::atomic<int64_t> frames_dropped = 0;
    std::atomic<int64_t> frames_unchanged = 0;
    std::atomic<int64_t> frames_filled = 0;
    std::atomic<int64_t> frames_damaged = 0;
    std::atomic<int64_t> reconnects = 0;
    /// Frames that something had no time for, as against those that it gave up to other streams.
    std::atomic<int64_t> overruns = 0;
    RecentValues sent;
    /// The recent times of `Step::total`.
    RecentValues latency_ms;
    /// In the order of `Step`.
    std::deque<prometheus::Histogram> step_seconds;
};

}  // namespace vidweir
