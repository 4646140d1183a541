#pragma once

#include "pipeline/live/forwarder.hpp"
#include "pipeline/live/mailbox.hpp"
#include "pipeline/live/patience.hpp"
#include "pipeline/live/tally.hpp"
#include "pipeline/stream/worker.hpp"

namespace vidweir {

enum class State : uint8_t { connecting, running, reconnecting, ended, failed };

std::string_view name_of(State state);

/// A state, and why it is not `running`.
struct Condition {
    State state = State::connecting;
    std::string reason{};

    bool operator==(const Condition&) const = default;
};

/// Whether the input is made or stored on this machine, so that its end is an end and not a fault.
bool is_local(const InputSettings& input);

/// Decodes an input on a thread of its own, at the input's own rate, and opens it again whenever it fails.
class Camera {
public:
    /// `memory` is asked at each connection.
    Camera(CameraSettings settings, std::function<FrameMemory()> memory, Mailbox& mailbox, Forwarder& forwarder,
           Tally& tally);
    ~Camera() { stop(); }
    Camera(const Camera&) = delete;
    Camera& operator=(const Camera&) = delete;

    void stop() { stop_.raise(); }
    [[nodiscard]] Condition condition() const;
    /// To be called now and then: ends a read that is overdue but does not watch the clock, as from a silent pipe.
    void watch();

    /// If nothing wants frames while packets are copied, it stops decoding.
    void set_frames_wanted(bool are_wanted) { frames_are_wanted_ = are_wanted; }
    /// From then until it has given a new frame.
    [[nodiscard]] bool only_copies() const { return only_copies_; }

private:
    struct Connection;
    class Copying;

    void run();
    /// Reads one opening of the input to its end.
    void read(Connection& connection);
    void check_decoding(Connection& connection) const;
    void pace(Connection& connection, Arrival& arrival);
    void spread_burst(Connection& connection, const Arrival& arrival);
    void catch_up(Connection& connection, const Arrival& arrival, Input& input);
    void report(Condition condition);

    CameraSettings settings_;
    std::function<FrameMemory()> memory_;
    Mailbox& mailbox_;
    Forwarder& forwarder_;
    Tally& tally_;
    mutable std::mutex mutex_;
    Condition condition_;
    std::atomic<bool> frames_are_wanted_ = true;
    std::atomic<bool> only_copies_ = false;
    StopFlag stop_;
    Deadline deadline_;
    Worker worker_;
};

}  // namespace vidweir
