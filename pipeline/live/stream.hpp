#pragma once

#include "pipeline/live/camera.hpp"
#include "pipeline/live/stream_clock.hpp"
#include "pipeline/live/wiring.hpp"

namespace vidweir {

/// One camera, through one chain, to any number of outputs. Its filter thread takes each frame through the wiring that
/// is current, and fills in pictures while the camera gives none.
class Stream {
public:
    /// Called on the filter thread.
    using Listener = std::function<void(const std::string& stream, const Condition&)>;

    /// It does nothing until the first `commit`.
    Stream(std::string name, std::shared_ptr<Device> device, Listener listener);
    /// Finishes every output.
    ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    // One thread at a time may prepare and commit.

    struct Change {
        std::shared_ptr<Wiring> wiring;
        std::weak_ptr<Wiring> made_after;
    };
    /// Validates, compiles and warms, while frames flow on. Throws if the settings will not do; alters nothing.
    Change prepare(const StreamSettings& settings);
    /// Returns the number of the first picture that shows the change, once what it replaced is finished.
    int64_t commit(Change change);

    /// Begins to stop, so that many can do so at once.
    void stop();

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] Condition condition() const;
    /// The number that the next picture sent to the outputs will have.
    [[nodiscard]] int64_t next_picture() const;
    [[nodiscard]] const Tally& tally() const { return tally_; }

    struct OutputStatus {
        std::string id;
        SinkStatus sink;
        std::optional<VideoFormat> format;
        /// Outputs with the same number share an encoder.
        std::optional<int> encoder;
    };
    struct Status {
        int priority = 0;
        std::optional<VideoFormat> input;
        std::vector<OutputStatus> outputs;
    };
    [[nodiscard]] Status status() const;

    /// The part of the camera's frames that it takes, evenly; below 1 it leaves CPU to other streams.
    [[nodiscard]] double share() const { return share_; }
    void set_share(double share) { share_ = share; }

private:
    void run();
    /// Looks after the camera and the sinks, and returns when a picture must next be filled in.
    Clock::time_point tend();
    void pass_on(Arrival arrival);
    void fill_in();
    std::shared_ptr<Wiring> wiring_for(const Feed& feed);
    /// If `is_picture` says so of the current wiring, counts a picture as made by it and returns it. Else null.
    std::shared_ptr<Wiring> take_wiring(const std::function<bool(const Wiring&)>& is_picture);

    std::string name_;
    std::shared_ptr<Device> device_;
    Listener listener_;
    Tally tally_;
    Mailbox mailbox_;
    std::atomic<double> share_ = 1;
    std::atomic<bool> stopping_ = false;

    /// Held while a wiring is made for a new feed, or swapped in.
    std::mutex rewiring_;
    mutable std::mutex mutex_;
    std::shared_ptr<Wiring> wiring_;
    std::shared_ptr<Camera> camera_;
    Condition condition_;
    int64_t pictures_ = 0;

    // The filter thread's own.
    StreamClock clock_;
    Clock::time_point started_;
    std::shared_ptr<const Source> source_ = unknown_source();
    std::optional<Frame> last_picture_;
    std::weak_ptr<Wiring> last_made_by_;
    double credit_ = 0;
    std::string device_fault_;

    std::optional<Worker> worker_;
};

}  // namespace vidweir
