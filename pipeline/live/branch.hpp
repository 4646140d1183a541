#pragma once

#include <set>

#include "pipeline/compute/executor.hpp"
#include "pipeline/live/receiver.hpp"
#include "pipeline/live/tally.hpp"
#include "pipeline/media/encoder.hpp"
#include "pipeline/stream/queue.hpp"
#include "pipeline/stream/worker.hpp"

namespace vidweir {

/// One picture for one encoder.
struct Delivery {
    PendingFrame frame;
    /// On the stream's timeline, as is the audio.
    double seconds = 0;
    double duration = 0;
    std::vector<Packet> audio{};
    std::shared_ptr<const Source> source{};
    Receivers receivers{};
    /// Not for a picture that fills in.
    std::optional<Clock::time_point> received{};
};

/// One encoder, on a thread of its own, for all outputs that want the same pictures in the same coding.
class Branch {
public:
    /// `input` is what `format` was chosen for.
    Branch(Encoding encoding, Source source, const PixelFormat& input, const VideoFormat& format,
           std::optional<double> fps, int threads, Tally& tally);
    /// Encodes what is queued.
    ~Branch();
    Branch(const Branch&) = delete;
    Branch& operator=(const Branch&) = delete;

    /// Opens the encoder, or throws. Otherwise it is opened for the first picture.
    void open();

    // These are for the stream's filter thread.

    /// Whether a picture at this time is needed for the branch's rate.
    [[nodiscard]] bool wants(double seconds, double duration) const;
    [[nodiscard]] bool has_room() { return !deliveries_.is_full(); }
    void deliver(Delivery delivery);
    /// Keeps the audio of a picture that it does not get, for the next.
    void hold_audio(const std::vector<Packet>& audio, const std::shared_ptr<const Source>& source);
    /// Has the encoder give up all that it holds, and the receivers close.
    void end();

    /// How many pictures are queued or being encoded. It outlives the branch.
    [[nodiscard]] std::shared_ptr<const std::atomic<int>> backlog() const { return backlog_; }

    /// Why its last picture was lost, if it was.
    [[nodiscard]] std::string fault() const;

private:
    void run();
    void note_fault(const std::string& fault);
    void encode(Delivery& delivery);
    void flush(bool closes_receivers);
    void send(std::vector<Packet> video);

    Encoding encoding_;
    Source source_;
    const PixelFormat& input_;
    VideoFormat format_;
    std::optional<double> fps_;
    int threads_;
    Tally& tally_;
    std::shared_ptr<std::atomic<int>> backlog_ = std::make_shared<std::atomic<int>>(0);

    double next_due_ = 0;
    std::vector<Packet> held_audio_;
    std::shared_ptr<const Source> held_source_;

    // The thread's own.
    std::unique_ptr<VideoEncoder> encoder_;
    std::shared_ptr<const Source> layout_source_;
    std::shared_ptr<const Layout> layout_;
    std::set<std::weak_ptr<Receiver>, std::owner_less<>> receivers_;
    double last_keyframe_ = 0;
    double last_seconds_ = 0;
    Clock::time_point next_complaint_;

    mutable std::mutex mutex_;
    std::string fault_;

    /// Nothing stands for an end.
    Queue<std::optional<Delivery>> deliveries_{3};
    Worker worker_;
};

}  // namespace vidweir
