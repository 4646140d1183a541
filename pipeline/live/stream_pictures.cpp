// How the filter thread makes pictures, from the camera's frames and in their absence.

#include "pipeline/live/stream.hpp"
#include "pipeline/media/no_signal.hpp"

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

Receivers receivers_of(const Wiring::Route& route) {
    return route.audience != nullptr ? route.audience->serve() : route.sinks;
}

void count_drop(const Wiring::Route& route, Tally& tally) {
    ++tally.overruns;
    for (const auto& sink : route.sinks) {
        sink->count_dropped_frame();
    }
}

}  // namespace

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

void Stream::filter(const std::shared_ptr<Wiring>& wiring, const Arrival& arrival, double seconds) {
    const Clock::time_point start = Clock::now();
    std::vector<Finding> findings;
    last_picture_.reset();
    // A filter that looks at the frame before must see each.
    const auto is_wanted = [&](const Wiring::Route& route) { return wants(route, seconds); };
    if (std::ranges::any_of(wiring->routes, is_wanted) || (wiring->is_in_use() && wiring->executor->plan().remembers)) {
        last_picture_ = wiring->executor->submit(arrival.frame).collect(findings);
        last_made_by_ = wiring;
    } else {
        wiring->executor->measure(arrival.frame).collect(findings);
    }
    if (!wiring->is_in_use()) {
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

void Stream::take(Arrival arrival) {
    try {
        ++pass_on(std::move(arrival));
    } catch (...) {
        ++tally_.frames_dropped;
        throw;
    }
    // Frames that come and give no picture must not keep "no signal" from going out.
    if ((is_resting_ || !current_wiring()->executor) && Clock::now() >= clock_.fill_due(false)) {
        fill_in();
    }
}

std::atomic<int64_t>& Stream::pass_on(Arrival arrival) {
    tally_.time(Step::queue, arrival.queued);
    if (is_resting_) {
        return tally_.frames_dropped;
    }
    std::shared_ptr<Wiring> wiring = current_wiring();
    if (has_new_camera_ || !wiring->feed || wiring->feed->format != arrival.frame.format) {
        wiring = remake_wiring(Feed{arrival.frame.format, arrival.source});
        has_new_camera_ = false;
    }
    note_scene(*wiring, arrival.frame);
    last_frame_ = arrival.frame;
    frame_fault_.clear();
    if (!wiring->executor) {
        return tally_.frames_dropped;
    }
    const double seconds = clock_.place(arrival);
    const double duration = clock_.interval();
    source_ = arrival.source;
    std::ranges::transform(arrival.audio, arrival.audio.begin(),
                           [&](const Packet& it) { return it.shifted(clock_.offset()); });
    if (has_shown_scene(*wiring, seconds)) {
        for (const Wiring::Route& route : wiring->routes) {
            route.branch->hold_audio(arrival.audio, source_);
        }
        return tally_.frames_unchanged;
    }
    credit_ = std::min(credit_ + share_, 2.0);
    const bool is_given_up = credit_ < 1;
    const auto is_blocked = [&](const Wiring::Route& route) {
        return !route.is_in_use() || (route.branch->wants(seconds, duration) && !route.branch->has_room());
    };
    const std::shared_ptr<Wiring> counted = take_wiring([&](const Wiring& current) {
        return !is_given_up && current.executor &&
               (!current.is_in_use() || !std::ranges::all_of(current.routes, is_blocked));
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
    return counted ? tally_.frames_out : tally_.frames_dropped;
}

void Stream::stand_in(const std::shared_ptr<Wiring>& wiring, const Wiring::Route& route, double seconds) {
    // A camera that is only pausing, or a file that has ended, keeps its last picture.
    const State state = condition().state;
    const bool holds = (state == State::running || state == State::ended) && !has_new_camera_ && !is_resting_ &&
                       wiring->executor && last_frame_ && last_frame_->format == wiring->executor->plan().input;
    if (holds && (!last_picture_ || last_made_by_.lock() != wiring)) {
        last_picture_ = wiring->executor->submit(*last_frame_).collect();
        last_made_by_ = wiring;
    } else if (!holds && !*route.no_signal) {
        *route.no_signal = no_signal_picture(route.format);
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
