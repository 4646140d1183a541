#include "pipeline/live/mailbox.hpp"

namespace vidweir {

bool Mailbox::put(Arrival arrival) {
    constexpr size_t capacity = 2;
    constexpr size_t most_audio = 500;
    const std::scoped_lock lock(mutex_);
    arrival.queued = Clock::now();
    arrivals_.push_back(std::move(arrival));
    changed_.notify_all();
    if (arrivals_.size() <= capacity) {
        return false;
    }
    const Arrival& dropped = arrivals_[0];
    if (Arrival& next = arrivals_[1]; next.source == dropped.source && dropped.audio.size() < most_audio) {
        next.audio.insert(next.audio.begin(), dropped.audio.begin(), dropped.audio.end());
    }
    arrivals_.pop_front();
    return true;
}

std::optional<Arrival> Mailbox::take(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    taker_is_busy_ = false;
    changed_.wait_until(lock, deadline, [&] { return woken_ || !arrivals_.empty(); });
    woken_ = false;
    if (arrivals_.empty()) {
        return std::nullopt;
    }
    taker_is_busy_ = true;
    Arrival arrival = std::move(arrivals_.front());
    arrivals_.pop_front();
    return arrival;
}

void Mailbox::wake() {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    changed_.notify_all();
}

bool Mailbox::is_empty() const {
    const std::scoped_lock lock(mutex_);
    return arrivals_.empty();
}

bool Mailbox::is_idle() const {
    const std::scoped_lock lock(mutex_);
    return arrivals_.empty() && !taker_is_busy_;
}

}  // namespace vidweir
