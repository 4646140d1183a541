#include "pipeline/live/camera.hpp"

#include <cmath>

#include "pipeline/media/location.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

/// Further behind than this, a file carries on from where it is, and a camera skips to its next keyframe.
constexpr double most_lag = 1;

/// How long an input may be silent.
struct Patience {
    double seconds = 0;
    bool waits_for_start = false;
    bool waits_for_ever = false;

    [[nodiscard]] Clock::time_point deadline(bool has_started) const {
        return (has_started ? waits_for_ever : waits_for_start) ? Clock::time_point::max()
                                                                : later(Clock::now(), seconds);
    }
};

/// A program that hands us raw frames may be long in starting, and sends none of a still screen. Where a pipe cannot be
/// opened afresh, giving up within a frame would shift all that follow.
Patience patience_for(const CameraSettings& settings) {
    const std::string& url = settings.input.url;
    std::error_code ignored;
    const bool is_handed_frames =
        settings.input.format == "rawvideo" &&
        (is_inherited(url) || socket_path(url) || std::filesystem::is_fifo(local_path(url).value_or(""), ignored));
    return {settings.timeout_seconds, is_handed_frames,
            is_handed_frames && (settings.skip_unchanged || is_inherited(url))};
}

}  // namespace

std::string_view name_of(State state) {
    constexpr std::array names{"connecting", "running", "reconnecting", "ended", "failed"};
    return names.at(std::to_underlying(state));
}

bool is_local(const InputSettings& input) {
    const auto path = local_path(input.url);
    std::error_code ignored;
    return input.format == "lavfi" || input.url.starts_with("test:") || is_inherited(input.url) ||
           (path && std::filesystem::is_regular_file(*path, ignored));
}

/// What lasts from the first frame to a failure, and so across the laps of a looped file.
struct Camera::Connection {
    std::shared_ptr<const Source> source;
    /// The same for packets that are copied, which begin before the first frame.
    std::shared_ptr<const Source> copied_source;
    /// When the input's time 0 was, or would have been.
    Clock::time_point origin;
    Clock::time_point last_release;
    /// What came after the latest frame.
    std::vector<Packet> audio;
    double last_lag = 0;
    double lap_start = 0;
    double last_seconds = 0;
    double end_seconds = 0;
    /// Packets since the last frame, and when the first of them came.
    int undecoded = 0;
    Clock::time_point undecoded_since;
    bool is_skipping = false;
    bool timed_out = false;
};

class Camera::Copying : public PacketTaker {
public:
    Copying(Camera& camera, Connection& connection) : camera_(camera), connection_(connection) {}

    Need need() override {
        return !camera_.forwarder_.has_receivers() ? Need::frames
               : camera_.frames_are_wanted_        ? Need::both
                                                   : Need::packets;
    }

    void take_video(const Packet& packet, const Track& track, bool is_decoded) override {
        camera_.forwarder_.send_video(packet.shifted(connection_.lap_start), track, connection_.copied_source);
        if (!is_decoded) {
            camera_.only_copies_ = true;
            connection_.undecoded = 0;
            connection_.end_seconds = packet.seconds;
            ++camera_.tally_.frames_in;
            ++camera_.tally_.frames_out;
            camera_.tally_.sent.add(1);
        }
    }

    void take_audio(const Packet& packet) override {
        camera_.forwarder_.send_audio(packet.shifted(connection_.lap_start), connection_.copied_source);
    }

private:
    Camera& camera_;
    Connection& connection_;
};

Camera::Camera(CameraSettings settings, std::function<FrameMemory()> memory, Mailbox& mailbox, Forwarder& forwarder,
               Tally& tally)
    : settings_(std::move(settings)),
      memory_(std::move(memory)),
      mailbox_(mailbox),
      forwarder_(forwarder),
      tally_(tally),
      worker_("camera", [this] { run(); }) {}

Condition Camera::condition() const {
    const std::scoped_lock lock(mutex_);
    return condition_;
}

void Camera::watch() {
    if (deadline_.has_passed()) {
        worker_.nudge();
    }
}

void Camera::report(Condition condition) {
    {
        const std::scoped_lock lock(mutex_);
        tally_.reconnects += condition_.state == State::reconnecting && condition.state == State::running ? 1 : 0;
        condition_ = std::move(condition);
    }
    mailbox_.wake();
}

void Camera::run() {
    BackOff back_off;
    while (true) {
        Connection connection;
        std::string reason = "the input ended";
        try {
            do {
                connection.lap_start = connection.end_seconds;
                read(connection);
            } while (settings_.loop && connection.source->runs_ahead && !stop_.is_raised());
            if (is_local(settings_.input) && !connection.timed_out) {
                return report({State::ended});
            }
        } catch (const UsageError& mistake) {
            return report({State::failed, mistake.what()});
        } catch (const std::exception& failure) {
            reason = failure.what();
            if (is_inherited(settings_.input.url) && !connection.timed_out && !stop_.is_raised()) {
                return report({State::failed, reason});
            }
        }
        deadline_.clear();
        only_copies_ = false;
        if (connection.timed_out) {
            reason = fmt::format("'{}' sent no video for {} s", settings_.input.url, settings_.timeout_seconds);
        }
        if (connection.end_seconds > 1 || connection.timed_out) {
            back_off.reset();
        }
        report({condition().state == State::connecting ? State::connecting : State::reconnecting, reason});
        if (!stop_.sleep_until(back_off.next_attempt())) {
            return;
        }
    }
}

void Camera::read(Connection& connection) {
    const Patience patience = patience_for(settings_);
    const auto allow_time = [&] { deadline_.set(patience.deadline(connection.source != nullptr)); };
    allow_time();
    Input input(settings_.input, memory_(), [&] {
        connection.timed_out = connection.timed_out || deadline_.has_passed();
        return connection.timed_out || stop_.is_raised();
    });
    Copying copying(*this, connection);
    input.pass_packets_to(copying);
    if (!connection.copied_source) {
        connection.copied_source = std::make_shared<Source>(input.source());
    }
    // Packets that come while the decoder waits for a keyframe are signs of life too.
    Clock::time_point received;
    input.on_video_packet([&] {
        received = Clock::now();
        allow_time();
        check_decoding(connection);
    });

    int damaged = 0;
    for (allow_time(); std::optional<Decoded> next = input.read();) {
        tally_.frames_damaged += input.damaged_count() - std::exchange(damaged, input.damaged_count());
        for (const Packet& packet : next->audio) {
            connection.audio.push_back(packet.shifted(connection.lap_start));
        }
        if (!next->frame) {
            continue;
        }
        tally_.time(Step::decode, received);
        connection.undecoded = 0;
        const bool is_first = !connection.source;
        if (is_first) {
            connection.source = std::make_shared<Source>(input.source());
            connection.origin = Clock::now();
            report({State::running});
        }
        const Source& source = *connection.source;
        const double tick = input.source().video.time_base.value();
        Arrival arrival{*next->frame,
                        {},
                        connection.source,
                        connection.lap_start + static_cast<double>(next->frame->time) * tick,
                        received};
        arrival.audio = std::exchange(connection.audio, {});
        if (source.runs_ahead) {
            pace(connection, arrival);
        } else if (source.has_times) {
            catch_up(connection, arrival, input);
            spread_burst(connection, arrival);
        } else {
            arrival.seconds = seconds_since(connection.origin);
        }
        connection.last_seconds = arrival.seconds;
        connection.end_seconds = arrival.seconds + static_cast<double>(next->frame->duration) * tick;
        next.reset();
        ++tally_.frames_in;
        if (mailbox_.put(std::move(arrival))) {
            ++tally_.frames_dropped;
            ++tally_.overruns;
        }
        only_copies_ = false;
        if (is_first && source.runs_ahead) {
            // A file can wait while its plan is compiled, and so loses nothing.
            deadline_.clear();
            while (!mailbox_.is_idle() && stop_.sleep_until(later(Clock::now(), 0.002))) {
            }
            connection.last_release = Clock::now();
            connection.origin = later(Clock::now(), -connection.last_seconds);
        }
        allow_time();
    }
}

/// A camera may change its codec without hanging up, which only a new connection finds out.
void Camera::check_decoding(Connection& connection) const {
    // A decoder may hold this many back.
    constexpr int fewest = 20;
    const double most = 3 * settings_.timeout_seconds;
    if (connection.undecoded++ == 0) {
        connection.undecoded_since = Clock::now();
    } else if (connection.source && connection.undecoded > fewest && seconds_since(connection.undecoded_since) > most) {
        throw Error("'{}' sent nothing that could be decoded for {:g} s", settings_.input.url, most);
    }
}

void Camera::pace(Connection& connection, Arrival& arrival) {
    const double lag = seconds_since(connection.origin) - arrival.seconds;
    if (connection.end_seconds == 0 || lag > most_lag) {
        connection.origin = later(connection.origin, lag);
    }
    // A frame that is late is followed at one and a half times the rate, which the queues can take.
    const double soonest = (arrival.seconds - connection.last_seconds) / 1.5;
    deadline_.clear();
    stop_.sleep_until(std::max(later(connection.origin, arrival.seconds),
                               later(connection.last_release, connection.end_seconds == 0 ? 0 : soonest)));
    arrival.received = connection.last_release = Clock::now();
}

/// A network may hand over many frames at once, which would overrun the queues of an idle machine.
void Camera::spread_burst(Connection& connection, const Arrival& arrival) {
    // The limit keeps a camera whose times are wrong from falling behind.
    constexpr double longest = 0.008;
    const double step = std::clamp((arrival.seconds - connection.last_seconds) / 4, 0.0, longest);
    stop_.sleep_until(later(connection.last_release, step));
    connection.last_release = Clock::now();
}

void Camera::catch_up(Connection& connection, const Arrival& arrival, Input& input) {
    const double lag = seconds_since(connection.origin) - arrival.seconds;
    const double gap = arrival.seconds - connection.last_seconds;
    const bool has_skipped = std::exchange(connection.is_skipping, false);
    if (has_skipped && gap > 0 && gap < 60) {
        const int64_t skipped = std::max(0L, std::lround(gap * connection.source->video.frame_rate.value()) - 1);
        for (std::atomic<int64_t>* count : {&tally_.frames_in, &tally_.frames_dropped, &tally_.overruns}) {
            *count += skipped;
        }
    }
    // Skipping that gains nothing shows a slow or reset clock, not a backlog.
    const bool is_clock = has_skipped && lag > connection.last_lag - 0.1;
    if (connection.end_seconds == 0 || lag < 0 || gap < -most_lag || is_clock) {
        connection.origin = later(connection.origin, lag);
    } else if (lag > most_lag) {
        connection.is_skipping = true;
        connection.last_lag = lag;
        input.skip_to_keyframe();
    }
}

}  // namespace vidweir
