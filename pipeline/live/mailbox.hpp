#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "pipeline/live/settings.hpp"

namespace vidweir {

/// A decoded frame on its way from the camera.
struct Arrival {
    Frame frame;
    std::vector<Packet> audio;
    /// One object for each connection, within which times belong together.
    std::shared_ptr<const Source> source;
    double seconds = 0;
    Clock::time_point received{};
    Clock::time_point queued{};
};

/// The double buffer between a camera and its stream. When it is full the oldest frame goes, and its audio stays.
class Mailbox {
public:
    /// Whether a frame was dropped for it.
    bool put(Arrival arrival);

    /// Nothing if the time comes first, or `wake` is called.
    std::optional<Arrival> take(Clock::time_point deadline);
    void wake();

    [[nodiscard]] bool is_empty() const;
    /// Whether all that was put has been taken, and the taker has come back for more.
    [[nodiscard]] bool is_idle() const;

private:
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Arrival> arrivals_;
    bool woken_ = false;
    bool taker_is_busy_ = false;
};

}  // namespace vidweir
