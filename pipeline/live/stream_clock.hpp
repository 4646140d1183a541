#pragma once

#include "pipeline/live/mailbox.hpp"

namespace vidweir {

/// A stream's own timeline, which starts at 0 and only rises. While a camera's clock is sound it keeps that clock's
/// spacing; across reconnections, jumps and pictures that fill in, it follows the wall.
class StreamClock {
public:
    /// The time for a camera's frame.
    double place(const Arrival& arrival);
    /// The time for a picture that fills in now.
    double fill();

    /// The time that it is, which takes no place on the timeline.
    [[nodiscard]] double now() const { return last_.value_or(0) + seconds_since(last_at_); }
    /// What takes the camera's times to ours.
    [[nodiscard]] double offset() const { return offset_; }
    /// The usual time between two pictures.
    [[nodiscard]] double interval() const { return interval_; }
    /// When the next picture must be filled in, if the camera is still connected and if it is not.
    /// The pauses of a screen that `may_be_still` do not show a slow rate.
    [[nodiscard]] Clock::time_point fill_due(bool is_connected, bool may_be_still = false) const;

private:
    [[nodiscard]] double fill_interval() const { return std::clamp(interval_, 1 / 30.0, 1.0); }

    std::shared_ptr<const Source> source_;
    double offset_ = 0;
    double interval_ = 1 / 30.0;
    double last_camera_seconds_ = 0;
    std::optional<double> last_;
    Clock::time_point last_at_ = Clock::now();
    bool is_filling_ = false;
};

}  // namespace vidweir
