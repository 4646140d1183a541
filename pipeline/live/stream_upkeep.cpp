// The filter thread's loop, and what it looks after between pictures.

#include <spdlog/spdlog.h>

#include "pipeline/live/stream.hpp"

namespace vidweir {

void Stream::end_outputs(const Wiring& wiring) {
    for (const Wiring::Route& route : wiring.routes) {
        route.branch->end();
    }
    forwarder_.end();
}

void Stream::run() {
    constexpr double longest_nap = 0.25;
    while (!stopping_) {
        try {
            const Due due = tend();
            if (std::optional<Arrival> arrival =
                    mailbox_.take(std::min({due.fill, due.repeat, later(Clock::now(), longest_nap)}))) {
                take(std::move(*arrival));
            } else if (Clock::now() >= due.fill) {
                fill_in();
            } else if (Clock::now() >= due.repeat) {
                repeat_for_viewers();
            }
        } catch (const std::exception& failure) {
            note_failure(failure);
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
    const std::string& fault = frame_fault_.empty() ? wiring.fault : frame_fault_;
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

void Stream::note_failure(const std::exception& failure) {
    frame_fault_ = failure.what();
    if (seconds_since(last_failure_) > 10) {
        back_off_.reset();
    }
    last_failure_ = Clock::now();
    if (!std::exchange(is_resting_, true)) {
        next_mending_ = back_off_.next_attempt();
    }
}

void Stream::mend(const Wiring& wiring) {
    const auto is_outdated = [&] { return wiring.awaits_device || wiring.device != keeper_.device(); };
    const auto has_failed = [](const Wiring::Route& route) {
        return route.is_in_use() && !route.branch->fault().empty();
    };
    if (Clock::now() < next_mending_ ||
        !(is_resting_ || is_outdated() || !keeper_.fault().empty() || std::ranges::any_of(wiring.routes, has_failed))) {
        return;
    }
    next_mending_ = back_off_.next_attempt();
    keeper_.examine();
    if (is_outdated()) {
        remake_wiring(wiring.feed);
    }
    is_resting_ = false;
}

bool Stream::settle_decoding(const Wiring& wiring) {
    const std::scoped_lock lock(mutex_);
    if (!camera_) {
        return false;
    }
    camera_->set_frames_wanted(wiring.is_in_use() || !wiring.executor || !wiring.executor->plan().reports.empty());
    return camera_->only_copies();
}

Stream::Due Stream::tend() {
    mend(*current_wiring());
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
    if (settle_decoding(*wiring)) {
        // It may be hours old by the time that someone looks.
        last_frame_.reset();
        return {};
    }
    // A camera that is simply slow to answer at first gets a moment, and a file all the time that it needs.
    const Condition now = condition();
    const bool is_starting = now == Condition{} && pictures_ == 0;
    const bool is_sound_file = now.reason.empty() && wiring->plays_a_file;
    if (wiring->is_in_use() && now.state != State::ended && !is_sound_file) {
        due.fill = is_starting ? later(started_, 3)
                               : clock_.fill_due(now.state == State::running, wiring->settings.camera.skip_unchanged);
    }
    return is_starting ? Due{due.fill} : due;
}

}  // namespace vidweir
