#pragma once

#include "pipeline/live/camera.hpp"
#include "pipeline/live/device_keeper.hpp"
#include "pipeline/live/patience.hpp"
#include "pipeline/live/stream_clock.hpp"
#include "pipeline/live/wiring.hpp"

namespace vidweir {

/// One camera, through one chain, to any number of outputs. Its filter thread takes each frame through the wiring that
/// is current, and fills in pictures while the camera gives none.
class Stream {
public:
    /// Called on the filter thread.
    struct Listener {
        std::function<void(const std::string& stream, const Condition&)> state_changed;
        /// With the number of the picture and its time on the stream's timeline.
        std::function<void(const std::string& stream, int64_t picture, double seconds, const Finding&)> measured;
    };

    /// It does nothing until the first `commit`. Only if `is_watchable` are viewers given pictures.
    Stream(std::string name, DeviceKeeper& keeper, Listener listener, bool is_watchable);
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

    /// Sends the filtered picture to the viewer, from now until it is let go of.
    void admit(const std::shared_ptr<Viewer>& viewer);
    [[nodiscard]] int viewer_count(ViewKind kind) const { return audiences_.at(std::to_underlying(kind)).size(); }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] Condition condition() const;
    /// As they are in force, with the reference sizes of masks filled in.
    [[nodiscard]] StreamSettings settings() const { return current_wiring()->settings; }
    [[nodiscard]] int priority() const { return current_wiring()->settings.priority; }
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
        /// What the stream's filters give, and what reaches each of them.
        std::optional<VideoFormat> picture{};
        std::vector<Station> stations{};
        std::optional<std::string> decoder{};
    };
    [[nodiscard]] Status status() const;

    /// The part of the camera's frames that it takes, evenly; below 1 it leaves CPU to other streams.
    [[nodiscard]] double share() const { return share_; }
    void set_share(double share) { share_ = share; }

private:
    void run();
    struct Due {
        /// When a picture must next be filled in for all, and when one must be repeated for viewers alone.
        Clock::time_point fill = Clock::time_point::max();
        Clock::time_point repeat = Clock::time_point::max();
    };
    /// Looks after the camera, the sinks and the audiences.
    Due tend();
    /// Tells the camera whether its frames are of use. Returns whether it gives none for that reason.
    bool settle_decoding(const Wiring& wiring);
    void end_outputs(const Wiring& wiring);
    void update_condition(const Wiring& wiring);
    void note_failure(const std::exception& failure);
    /// After trouble, and when it is time: sees to the device, and makes the wiring again if that may help.
    void mend(const Wiring& wiring);
    /// Counts the frame, whatever becomes of it.
    void take(Arrival arrival);
    /// Returns the count that the frame belongs to.
    std::atomic<int64_t>& pass_on(Arrival arrival);
    /// Moves on to a new scene, unless unchanged frames are skipped and nothing is new.
    void note_scene(const Wiring& wiring, const Frame& frame);
    [[nodiscard]] bool wants(const Wiring::Route& route, double seconds) const;
    /// Whether this scene has been filtered, and no route is waiting for it.
    [[nodiscard]] bool has_shown_scene(const Wiring& wiring, double seconds) const;
    /// Measures the frame, and makes its picture if anything is to have that.
    void filter(const std::shared_ptr<Wiring>& wiring, const Arrival& arrival, double seconds);
    void fill_in();
    void repeat_for_viewers();
    /// Sends the camera's last frame again, as this wiring filters it, or else "no signal".
    void stand_in(const std::shared_ptr<Wiring>& wiring, const Wiring::Route& route, double seconds);
    std::shared_ptr<Wiring> current_wiring() const;
    std::shared_ptr<Wiring> rewire(const StreamSettings& settings, const std::optional<Feed>& feed,
                                   const Wiring* before, bool may_refuse);
    void retire_camera();
    /// Swaps in a wiring that has the same settings, for this feed.
    std::shared_ptr<Wiring> remake_wiring(const std::optional<Feed>& feed);
    /// If `is_picture` says so of the current wiring, counts a picture as made by it and returns it. Else null.
    std::shared_ptr<Wiring> take_wiring(const std::function<bool(const Wiring&)>& is_picture);

    std::string name_;
    DeviceKeeper& keeper_;
    Listener listener_;
    Tally tally_;
    Mailbox mailbox_;
    Forwarder forwarder_;
    bool is_watchable_;
    std::array<Audience, view_kinds.size()> audiences_;
    std::atomic<bool> has_new_camera_ = false;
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
    std::optional<Frame> last_frame_;
    std::optional<Frame> last_picture_;
    std::weak_ptr<Wiring> last_made_by_;
    /// Counts what is worth a picture: each frame, or else each change and each second of the clock.
    int64_t scene_ = 0;
    std::time_t scene_second_ = 0;
    double credit_ = 0;
    /// Why the last frame was lost, if it was. No other is tried while it rests.
    std::string frame_fault_;
    bool is_resting_ = false;
    BackOff back_off_;
    Clock::time_point last_failure_;
    Clock::time_point next_mending_;

    std::optional<Worker> worker_;
};

}  // namespace vidweir
