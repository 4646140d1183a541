#include "pipeline/live/stream_clock.hpp"

#include <cmath>

namespace vidweir {
namespace {

/// A camera's time may run so far ahead of the wall between two frames before that counts as a jump.
constexpr double largest_lead = 10;
/// Containers with a clock of milliseconds need this much between frames.
constexpr double least_step = 0.001;

}  // namespace

double StreamClock::place(const Arrival& arrival) {
    const double waited = Seconds(arrival.received - last_at_).count();
    const double step = arrival.seconds - std::exchange(last_camera_seconds_, arrival.seconds);
    const bool is_new = std::exchange(source_, arrival.source) != arrival.source;
    if (is_new) {
        interval_ = 1 / arrival.source->video.frame_rate.value();
    } else if (step > 0 && step < largest_lead) {
        // A camera that is really slower shows it frame after frame; one stall changes little.
        interval_ = std::lerp(interval_, std::min(step, 3 * interval_), 0.2);
    }
    const double advance = arrival.seconds + offset_ - last_.value_or(0);
    double time = arrival.seconds + offset_;
    if (is_new || advance < -2 * interval_ || advance > waited + largest_lead ||
        (is_filling_ && advance < least_step)) {
        time = last_ ? *last_ + std::max(interval_, waited) : 0;
        offset_ = time - arrival.seconds;
    }
    last_ = last_ ? std::max(time, *last_ + least_step) : time;
    last_at_ = arrival.received;
    is_filling_ = false;
    return *last_;
}

double StreamClock::fill() {
    // Whole steps keep the rate even, although the thread wakes a little late.
    const double passed = std::max(1.0, std::floor(seconds_since(last_at_) / fill_interval())) * fill_interval();
    last_ = last_ ? *last_ + passed : 0;
    last_at_ = later(last_at_, passed);
    is_filling_ = true;
    return *last_;
}

Clock::time_point StreamClock::fill_due(bool is_connected, bool may_be_still) const {
    constexpr double longest_hiccup = 0.7;
    const double hiccup = may_be_still ? longest_hiccup : std::max(longest_hiccup, 3 * interval_);
    return later(last_at_, is_connected && !is_filling_ ? hiccup : fill_interval());
}

}  // namespace vidweir
