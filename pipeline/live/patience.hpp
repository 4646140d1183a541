#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "pipeline/live/settings.hpp"

namespace vidweir {

/// A request to stop that also ends a sleep.
class StopFlag {
public:
    void raise() {
        const std::scoped_lock lock(mutex_);
        raised_ = true;
        changed_.notify_all();
    }

    [[nodiscard]] bool is_raised() const { return raised_; }

    /// False if the flag is raised.
    bool sleep_until(Clock::time_point time) {
        std::unique_lock lock(mutex_);
        return !changed_.wait_until(lock, time, [&] { return is_raised(); });
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> raised_ = false;
};

/// When a blocking call is to give up. One thread sets it, and any may look.
class Deadline {
public:
    void set(Clock::time_point time) { time_ = time; }
    void clear() { time_ = Clock::time_point::max(); }
    [[nodiscard]] Clock::time_point time() const { return time_; }
    [[nodiscard]] bool has_passed() const { return Clock::now() > time_.load(); }

private:
    std::atomic<Clock::time_point> time_ = Clock::time_point::max();
};

/// Waits until others have let go, so that it is this thread that pays for finishing what is in it.
template <class Thing>
void retire(std::shared_ptr<Thing> thing) {  // NOLINT(performance-unnecessary-value-param)
    while (thing.use_count() > 1) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
}

/// Pauses between attempts, which double up to a limit that keeps recovery quick.
class BackOff {
public:
    Clock::time_point next_attempt() {
        seconds_ = std::clamp(2 * seconds_, 0.1, 2.0);
        return later(Clock::now(), seconds_);
    }
    void reset() { seconds_ = 0; }

private:
    double seconds_ = 0;
};

}  // namespace vidweir
