#pragma once

#include <deque>

#include "pipeline/live/patience.hpp"
#include "pipeline/live/receiver.hpp"
#include "pipeline/live/recordings.hpp"
#include "pipeline/live/tally.hpp"
#include "pipeline/media/muxer.hpp"
#include "pipeline/stream/worker.hpp"

namespace vidweir {

struct SinkStatus {
    /// "waiting", "running" or "reconnecting".
    std::string state = "waiting";
    std::string reason{};
    int64_t frames_written = 0;
    int64_t frames_dropped = 0;
    int64_t bytes = 0;
};

/// Writes packets to one place, on a thread of its own. If it is slow or fails, it drops its own packets, tries again,
/// and resumes at a keyframe. Nothing is opened before the first packet.
class Sink : public Receiver {
public:
    /// Throws a UsageError if the settings make no sense.
    Sink(const std::string& stream, SinkSettings settings, Tally& tally);
    /// Writes what is queued and finishes the output, unless the network holds that up.
    ~Sink() override;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;

    [[nodiscard]] const Encoding& encoding() const { return encoding_; }
    /// Whether it makes files to keep.
    [[nodiscard]] bool is_recording() const { return recordings_.has_value(); }
    /// Whether it begins with the camera's first frame, and not with "no signal" in a size that is a guess.
    [[nodiscard]] bool waits_for_camera() const;
    /// Whether its receivers cope with a change of the picture's size.
    [[nodiscard]] bool follows_size() const;

    void send(const Packet& packet, const std::shared_ptr<const Layout>& layout) override;
    void count_dropped_frame() override;
    /// Finishes the output after what is queued. Further packets open it again.
    void close_for_now() override;
    /// Begins to stop, so that many can do so at once.
    void stop();
    /// To be called now and then: ends a write that is overdue but does not watch the clock.
    void watch();

    [[nodiscard]] SinkStatus status() const;

private:
    struct Item {
        Packet packet;
        /// Null asks for the output to be closed.
        std::shared_ptr<const Layout> layout;
        Clock::time_point queued = Clock::now();
    };

    std::optional<Item> next_item();
    void run();
    void write(const Item& item);
    [[nodiscard]] bool must_reopen(const Item& keyframe) const;
    void open(const Item& keyframe);
    void close();
    void report(const std::string& state, const std::string& reason);

    std::string name_;
    SinkSettings settings_;
    Encoding encoding_;
    std::optional<Recordings> recordings_;
    Tally& tally_;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Item> items_;
    size_t queued_bytes_ = 0;
    int64_t newest_layout_ = 0;
    bool awaits_keyframe_ = true;
    bool stopping_ = false;
    SinkStatus status_;
    Deadline deadline_;
    Deadline last_chance_;

    // The thread's own.
    std::unique_ptr<Muxer> muxer_;
    std::optional<std::filesystem::path> file_;
    std::shared_ptr<const Layout> opened_for_;
    std::shared_ptr<const Layout> current_;
    bool audio_fits_ = true;
    double origin_ = 0;
    double segment_end_ = 0;
    BackOff back_off_;
    Clock::time_point next_attempt_;

    Worker worker_;
};

}  // namespace vidweir
