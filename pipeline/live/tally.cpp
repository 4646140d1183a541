#include "pipeline/live/tally.hpp"

#include <algorithm>

namespace vidweir {

void RecentValues::add(double value) {
    const std::scoped_lock lock(mutex_);
    values_.emplace_back(Clock::now(), value);
    while (values_.size() > 2 && seconds_since(values_.front().first) > 1) {
        values_.pop_front();
    }
}

double RecentValues::per_second() const {
    const std::scoped_lock lock(mutex_);
    if (values_.size() < 2) {
        return 0;
    }
    const double span = Seconds(values_.back().first - values_.front().first).count();
    const bool has_stopped = seconds_since(values_.back().first) > std::max(1.0, 2 * span);
    return has_stopped || span <= 0 ? 0 : static_cast<double>(values_.size() - 1) / span;
}

double RecentValues::percentile(double share) const {
    const std::scoped_lock lock(mutex_);
    std::vector<double> sorted(values_.size());
    std::ranges::transform(values_, sorted.begin(), [](const auto& entry) { return entry.second; });
    std::ranges::sort(sorted);
    return sorted.empty() ? 0 : sorted[static_cast<size_t>(share * static_cast<double>(sorted.size()))];
}

Tally::Tally() {
    const std::vector<double> bounds{0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1};
    while (step_seconds.size() < step_names.size()) {
        step_seconds.emplace_back(bounds);
    }
}

void Tally::time(Step step, Clock::time_point start) {
    const double seconds = seconds_since(start);
    step_seconds[static_cast<size_t>(step)].Observe(seconds);
    if (step == Step::total) {
        latency_ms.add(1000 * seconds);
    }
}

}  // namespace vidweir
