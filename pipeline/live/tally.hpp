#pragma once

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

/// What a stream's threads count.
struct Tally {
    std::atomic<int64_t> frames_in = 0;
    std::atomic<int64_t> frames_out = 0;
    std::atomic<int64_t> frames_dropped = 0;
    std::atomic<int64_t> frames_filled = 0;
    std::atomic<int64_t> frames_damaged = 0;
    std::atomic<int64_t> reconnects = 0;
    /// Frames that something had no time for, as against those that it gave up to other streams.
    std::atomic<int64_t> overruns = 0;
    RecentValues sent;
    /// From a frame's last packet in to its encoded packet out.
    RecentValues latency_ms;
};

}  // namespace vidweir
