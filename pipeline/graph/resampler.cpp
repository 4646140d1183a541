#include "pipeline/graph/resampler.hpp"

#include <cmath>
#include <numeric>

namespace vidweir {

Resampler::Resampler(int size, Placement placement, const Window& window, Border border, bool live)
    : size_(size),
      period_(static_cast<int>(placement.unit / std::gcd(placement.step, placement.unit))),
      advance_(static_cast<int>(placement.step / std::gcd(placement.step, placement.unit))),
      border_(border),
      live_(live) {
    const auto negligible = [&](double weight) { return !live && std::abs(weight) < 1e-9; };
    std::vector<std::vector<double>> runs;
    for (int output = 0; output < period_; ++output) {
        const int64_t position = output * placement.step + placement.start;
        const double centre = static_cast<double>(position) / static_cast<double>(placement.unit);
        int first = static_cast<int>(std::ceil(centre - window.reach - 1e-9));
        std::vector<double> run;
        for (int source = first; source <= centre + window.reach + 1e-9; ++source) {
            const double weight = window.weight(static_cast<double>(source * placement.unit - position) /
                                                static_cast<double>(placement.unit));
            if (run.empty() && negligible(weight)) {
                ++first;
            } else {
                run.push_back(weight);
            }
        }
        while (!run.empty() && negligible(run.back())) {
            run.pop_back();
        }
        taps_ = std::max(taps_, count_of(run));
        first_.push_back(first);
        runs.push_back(std::move(run));
    }
    for (auto& run : runs) {
        const double total = window.normalised ? std::accumulate(run.begin(), run.end(), 0.0) : 1;
        run.resize(taps_);
        for (const double weight : run) {
            weights_.push_back(negligible(weight) ? 0 : static_cast<float>(weight / total));
        }
    }
}

int Resampler::first(int output) const {
    const int repeats = divide_down(output, period_);
    return first_[output - repeats * period_] + repeats * advance_;
}

std::span<const float> Resampler::weights(int output) const {
    const size_t phase = inside(output, period_, Border::wrap);
    return std::span(weights_).subspan(phase * taps_, taps_);
}

}  // namespace vidweir
