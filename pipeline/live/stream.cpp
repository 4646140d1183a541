#include "pipeline/live/stream.hpp"

#include <spdlog/spdlog.h>

#include "pipeline/live/no_signal.hpp"
#include "pipeline/stream/converter.hpp"

namespace vidweir {
namespace {

void wait_for_backlogs(Wiring& wiring) {
    const Clock::time_point start = Clock::now();
    for (const auto& backlog : std::exchange(wiring.backlogs, {})) {
        while (*backlog > 0 && seconds_since(start) < 1) {
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
    }
}

void end_outputs(const Wiring& wiring) {
    for (const Wiring::Route& route : wiring.routes) {
        route.branch->end();
    }
}

Receivers receivers_of(const Wiring::Route& route) {
    return route.audience != nullptr ? route.audience->serve() : route.sinks;
}

bool is_in_use(const Wiring& wiring) {
    return std::ranges::any_of(wiring.routes, &Wiring::Route::is_in_use);
}

void count_drop(const Wiring::Route& route, Tally& tally) {
    ++tally.overruns;
    for (const auto& sink : route.sinks) {
        sink->count_dropped_frame();
    }
}

}  // namespace

Stream::Stream(std::string name, std::shared_ptr<Device> device, Listener listener, bool is_watchable)
    : name_(std::move(name)), device_(std::move(device)), listener_(std::move(listener)), is_watchable_(is_watchable) {}

Stream::~Stream() {
    stop();
    worker_.reset();
    if (wiring_) {
        wiring_->routes.clear();
        for (const Wiring::Output& output : wiring_->outputs) {
            output.sink->stop();
        }
    }
}

void Stream::stop() {
    stopping_ = true;
    mailbox_.wake();
    if (const std::scoped_lock lock(mutex_); camera_) {
        camera_->stop();
    }
}

void Stream::admit(const std::shared_ptr<Viewer>& viewer) {
    audiences_.at(static_cast<size_t>(viewer->kind())).admit(viewer);
    mailbox_.wake();
}

std::shared_ptr<Wiring> Stream::current_wiring() const {
    const std::scoped_lock lock(mutex_);
    return wiring_;
}

std::shared_ptr<Wiring> Stream::rewire(const StreamSettings& settings, const std::optional<Feed>& feed,
                                       const Wiring* before, bool may_refuse) {
    return make_wiring({name_, settings, feed, before, may_refuse, is_watchable_ ? audiences_ : std::span<Audience>{}},
                       device_, tally_);
}

Stream::Change Stream::prepare(const StreamSettings& settings) {
    const std::shared_ptr<Wiring> before = current_wiring();
    // Another camera may have another size, which the chain is then not to be judged by.
    const bool may_refuse = !before || !before->feed || before->settings.camera == settings.camera;
    return {rewire(settings, before ? before->feed : std::nullopt, before.get(), may_refuse), before};
}

void Stream::retire_camera() {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Camera> camera = std::move(camera_);
    lock.unlock();
    retire(std::move(camera));
    while (!mailbox_.is_idle() && !stopping_) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    has_new_camera_ = true;
}

int64_t Stream::commit(Change change) {
    const CameraSettings camera = change.wiring->settings.camera;
    // No frame of the old camera may pass through filters that are meant for the new one.
    if (worker_ && current_wiring()->settings.camera != camera) {
        retire_camera();
    }
    std::unique_lock rewiring(rewiring_);
    if (change.made_after.lock() != wiring_) {
        // The camera changed its format meanwhile.
        change.wiring = rewire(change.wiring->settings, wiring_->feed, wiring_.get(), false);
    }
    std::unique_lock lock(mutex_);
    std::shared_ptr<Wiring> before = std::exchange(wiring_, std::move(change.wiring));
    const int64_t picture = pictures_;
    if (!camera_) {
        camera_ = std::make_shared<Camera>(camera, memory_for_input(*device_), mailbox_, tally_);
    }
    lock.unlock();
    rewiring.unlock();
    if (!worker_) {
        started_ = Clock::now();
        worker_.emplace("filter", [this] { run(); });
    }
    mailbox_.wake();
    retire(std::move(before));
    return picture;
}

Condition Stream::condition() const {
    const std::scoped_lock lock(mutex_);
    return condition_;
}

int64_t Stream::next_picture() const {
    const std::scoped_lock lock(mutex_);
    return pictures_;
}

Stream::Status Stream::status() const {
    const std::scoped_lock lock(mutex_);
    Status status{wiring_->settings.priority, wiring_->feed ? std::optional(wiring_->feed->format) : std::nullopt, {}};
    if (wiring_->executor) {
        status.picture = wiring_->executor->plan().output;
        status.stations = wiring_->executor->plan().stations;
    }
    for (const Wiring::Output& output : wiring_->outputs) {
        OutputStatus own{output.settings.sink.id, output.sink->status(), output.format, {}};
        for (int index = 0; index < count_of(wiring_->routes); ++index) {
            own.encoder = std::ranges::count(wiring_->routes[index].sinks, output.sink) > 0 ? index : own.encoder;
        }
        if (!output.fault.empty()) {
            own.sink.state = "failed";
            own.sink.reason = output.fault;
        }
        status.outputs.push_back(std::move(own));
    }
    return status;
}

void Stream::run() {
    constexpr double longest_nap = 0.25;
    while (!stopping_) {
        try {
            const Due due = tend();
            if (std::optional<Arrival> arrival =
                    mailbox_.take(std::min({due.fill, due.repeat, later(Clock::now(), longest_nap)}))) {
                pass_on(std::move(*arrival));
                device_fault_.clear();
            } else if (Clock::now() >= due.fill) {
                fill_in();
            } else if (Clock::now() >= due.repeat) {
                repeat_for_viewers();
            }
        } catch (const std::exception& failure) {
            // No picture is better than a wrong one, and the next frame tries again.
            device_fault_ = failure.what();
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
    }
    // A change that is being compiled may keep the stream alive past the time for stopping, so files are closed now.
    end_outputs(*current_wiring());
}

void Stream::update_condition(const Wiring& wiring) {
    std::unique_lock lock(mutex_);
    Condition now = camera_ ? camera_->condition() : Condition{};
    if (camera_) {
        camera_->watch();
    }
    const std::string& fault = wiring.fault.empty() ? device_fault_ : wiring.fault;
    if (now.state == State::running && !fault.empty()) {
        now = {State::failed, fault};
    } else if ((now.state == State::running && !wiring.feed) || (now.state == State::ended && !mailbox_.is_empty())) {
        now = condition_;
    }
    const Condition before = std::exchange(condition_, now);
    lock.unlock();

    if (now != before) {
        const bool is_trouble = !now.reason.empty();
        spdlog::log(is_trouble ? spdlog::level::warn : spdlog::level::info, "{}: {}{}{}", name_, name_of(now.state),
                    is_trouble ? ": " : "", now.reason);
        if (now.state == State::ended) {
            end_outputs(wiring);
        }
        if (now.state != before.state) {
            listener_.state_changed(name_, now);
        }
    }
}

Stream::Due Stream::tend() {
    const std::shared_ptr<Wiring> wiring = current_wiring();
    update_condition(*wiring);
    for (const Wiring::Output& output : wiring->outputs) {
        output.sink->watch();
    }
    Due due;
    for (const Wiring::Route& route : wiring->routes) {
        if (route.audience != nullptr && route.audience->has_just_gone()) {
            route.branch->end();
        }
        due.repeat = route.audience != nullptr ? std::min(due.repeat, route.audience->due()) : due.repeat;
    }
    // A camera that is simply slow to answer at first gets a moment, and a file all the time that it needs.
    const Condition now = condition();
    const bool is_starting = now == Condition{} && pictures_ == 0;
    const bool is_sound_file = now.reason.empty() && wiring->plays_a_file;
    if (is_in_use(*wiring) && now.state != State::ended && !is_sound_file) {
        due.fill = is_starting ? later(started_, 3)
                               : clock_.fill_due(now.state == State::running, wiring->settings.camera.skip_unchanged);
    }
    return is_starting ? Due{due.fill} : due;
}

std::shared_ptr<Wiring> Stream::take_wiring(const std::function<bool(const Wiring&)>& is_picture) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Wiring> wiring = wiring_;
    if (!is_picture(*wiring)) {
        return nullptr;
    }
    ++pictures_;
    lock.unlock();
    wait_for_backlogs(*wiring);
    return wiring;
}

std::shared_ptr<Wiring> Stream::wiring_for(const Feed& feed, bool is_from_new_camera) {
    std::unique_lock lock(mutex_);
    if (wiring_->feed && wiring_->feed->format == feed.format && !is_from_new_camera) {
        return wiring_;
    }
    lock.unlock();
    const std::scoped_lock rewiring(rewiring_);
    std::shared_ptr<Wiring> wiring = rewire(wiring_->settings, feed, wiring_.get(), false);
    lock.lock();
    const std::shared_ptr<Wiring> before = std::exchange(wiring_, wiring);
    lock.unlock();
    return wiring;
}

void Stream::filter(const std::shared_ptr<Wiring>& wiring, const Arrival& arrival, double seconds) {
    const Clock::time_point start = Clock::now();
    std::vector<Finding> findings;
    last_picture_.reset();
    if (is_in_use(*wiring)) {
        last_picture_ = wiring->executor->submit(arrival.frame).collect(findings);
        last_made_by_ = wiring;
    } else {
        wiring->executor->measure(arrival.frame).collect(findings);
        tally_.time(Step::total, arrival.received);
    }
    tally_.time(Step::filter, start);
    tally_.sent.add(1);
    for (const Finding& finding : findings) {
        listener_.measured(name_, pictures_ - 1, seconds, finding);
    }
}

void Stream::note_scene(const Wiring& wiring, const Frame& frame) {
    // By the wall's seconds, so that a clock in the picture shows each of them.
    const std::time_t second = std::time(nullptr);
    const bool has_ticked = std::exchange(scene_second_, second) != second;
    if (!wiring.settings.camera.skip_unchanged || has_ticked || !last_frame_ ||
        (&frame != &*last_frame_ && !same_picture(frame, *last_frame_))) {
        ++scene_;
    }
}

bool Stream::wants(const Wiring::Route& route, double seconds) const {
    return route.is_in_use() && route.scene != scene_ && route.branch->wants(seconds, clock_.interval());
}

bool Stream::has_shown_scene(const Wiring& wiring, double seconds) const {
    return wiring.scene == scene_ &&
           std::ranges::none_of(wiring.routes, [&](const auto& it) { return wants(it, seconds); });
}

void Stream::pass_on(Arrival arrival) {
    tally_.time(Step::queue, arrival.queued);
    std::shared_ptr<Wiring> wiring =
        wiring_for({arrival.frame.format, arrival.source}, has_new_camera_.exchange(false));
    note_scene(*wiring, arrival.frame);
    last_frame_ = arrival.frame;
    if (!wiring->executor) {
        ++tally_.frames_dropped;
        if (Clock::now() >= clock_.fill_due(false)) {
            fill_in();
        }
        return;
    }
    const double seconds = clock_.place(arrival);
    const double duration = clock_.interval();
    source_ = arrival.source;
    for (Packet& packet : arrival.audio) {
        packet = packet.shifted(clock_.offset());
    }
    if (has_shown_scene(*wiring, seconds)) {
        for (const Wiring::Route& route : wiring->routes) {
            route.branch->hold_audio(arrival.audio, source_);
        }
        ++tally_.frames_unchanged;
        return;
    }
    credit_ = std::min(credit_ + share_, 2.0);
    const bool is_given_up = credit_ < 1;
    const auto is_blocked = [&](const Wiring::Route& route) {
        return !route.is_in_use() || (route.branch->wants(seconds, duration) && !route.branch->has_room());
    };
    const std::shared_ptr<Wiring> counted = take_wiring([&](const Wiring& current) {
        return !is_given_up && current.executor &&
               (!is_in_use(current) || !std::ranges::all_of(current.routes, is_blocked));
    });
    if (counted) {
        wiring = counted;
        wiring->scene = scene_;
        credit_ -= 1;
        filter(wiring, arrival, seconds);
    }
    for (const Wiring::Route& route : wiring->routes) {
        if (!route.is_in_use()) {
            continue;
        }
        const bool is_wanted = wants(route, seconds);
        if (counted && last_picture_ && is_wanted && route.branch->has_room()) {
            route.scene = scene_;
            route.branch->deliver({route.executor->submit(*last_picture_), seconds, duration, arrival.audio, source_,
                                   receivers_of(route), arrival.received});
        } else {
            route.branch->hold_audio(arrival.audio, source_);
            if (is_wanted && !is_given_up && (!counted || last_picture_)) {
                count_drop(route, tally_);
            }
        }
    }
    ++(counted ? tally_.frames_out : tally_.frames_dropped);
}

void Stream::stand_in(const std::shared_ptr<Wiring>& wiring, const Wiring::Route& route, double seconds) {
    // A camera that is only pausing, or a file that has ended, keeps its last picture.
    const State state = condition().state;
    const bool holds = (state == State::running || state == State::ended) && !has_new_camera_ && wiring->executor &&
                       last_frame_ && last_frame_->format == wiring->executor->plan().input;
    if (holds && (!last_picture_ || last_made_by_.lock() != wiring)) {
        last_picture_ = wiring->executor->submit(*last_frame_).collect();
        last_made_by_ = wiring;
    } else if (!holds && !*route.no_signal) {
        *route.no_signal = no_signal_picture(device_, route.format);
    }
    Receivers receivers = receivers_of(route);
    if (route.branch->has_room()) {
        route.scene = holds ? scene_ : 0;
        route.branch->deliver({holds ? route.executor->submit(*last_picture_) : PendingFrame(route.no_signal->value()),
                               seconds,
                               clock_.interval(),
                               {},
                               source_,
                               std::move(receivers)});
    }
}

void Stream::fill_in() {
    const double seconds = clock_.fill();
    // A screen that is sent only when it changes is still in between.
    if (last_frame_ && condition().state == State::running) {
        note_scene(*current_wiring(), *last_frame_);
    } else {
        ++scene_;
        scene_second_ = 0;
    }
    const std::shared_ptr<Wiring> wiring = take_wiring([&](const Wiring& it) { return !has_shown_scene(it, seconds); });
    if (!wiring) {
        return;
    }
    for (const Wiring::Route& route : wiring->routes) {
        if (wants(route, seconds)) {
            stand_in(wiring, route, seconds);
        }
    }
    wiring->scene = scene_;
    ++tally_.frames_filled;
}

void Stream::repeat_for_viewers() {
    const std::shared_ptr<Wiring> wiring = current_wiring();
    for (const Wiring::Route& route : wiring->routes) {
        if (route.audience != nullptr && route.audience->due() <= Clock::now()) {
            stand_in(wiring, route, clock_.now());
        }
    }
}

}  // namespace vidweir
