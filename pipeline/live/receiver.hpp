#pragma once

#include <atomic>

#include "pipeline/media/types.hpp"

namespace vidweir {

/// The tracks that packets belong to.
struct Layout {
    Track video;
    std::vector<Track> audio;
    /// Later layouts have higher numbers.
    int64_t number = 0;
};

inline std::shared_ptr<const Layout> new_layout(Track video, std::vector<Track> audio) {
    static std::atomic<int64_t> count = 0;
    return std::make_shared<Layout>(Layout{std::move(video), std::move(audio), ++count});
}

/// What an encoder's or a camera's packets go to. None of its calls waits.
class Receiver {
public:
    static constexpr int video_track = -1;

    virtual ~Receiver() = default;

    virtual void send(const Packet& packet, const std::shared_ptr<const Layout>& layout) = 0;
    /// Counts a frame that its encoder had no time for.
    virtual void count_dropped_frame() {}
    /// The encoder has given up all that it held. More packets may follow.
    virtual void close_for_now() {}
};

using Receivers = std::vector<std::shared_ptr<Receiver>>;

}  // namespace vidweir
