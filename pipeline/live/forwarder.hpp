#pragma once

#include <mutex>

#include "pipeline/live/receiver.hpp"
#include "pipeline/live/stream_clock.hpp"

namespace vidweir {

/// Takes a camera's own packets to the outputs that copy them, on one steady timeline. Nothing is queued here, so none
/// is lost while the stream's filters are busy.
class Forwarder {
public:
    /// Once this returns, nothing more goes to those that it had before.
    void set_receivers(Receivers receivers);
    [[nodiscard]] bool has_receivers() const;

    /// `source` is one object for each connection. Audio goes out only once video of its connection has.
    void send_video(const Packet& packet, const Track& track, const std::shared_ptr<const Source>& source);
    void send_audio(const Packet& packet, const std::shared_ptr<const Source>& source);

    /// Has the receivers close.
    void end();

private:
    mutable std::mutex mutex_;
    Receivers receivers_;
    StreamClock clock_;
    std::shared_ptr<const Source> source_;
    std::shared_ptr<const Layout> layout_;
};

}  // namespace vidweir
