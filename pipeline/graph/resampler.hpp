#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pipeline/graph/border.hpp"

namespace vidweir {

/// Output sample i lies at source position (i * step + start) / unit. Whole numbers keep repeating ratios exact.
struct Placement {
    int64_t step = 1;
    int64_t start = 0;
    int64_t unit = 1;

    [[nodiscard]] double ratio() const { return static_cast<double>(step) / static_cast<double>(unit); }
};

/// A weight for each distance from the output position, in source samples; nothing counts beyond `reach`.
struct Window {
    double reach = 0;
    std::function<double(double)> weight;
    /// Whether each output sample's weights are scaled to sum to 1.
    bool normalised = true;
};

/// Each output sample along one axis as a weighted run of source samples.
class Resampler {
public:
    /// If `live`, the weights may change while the kernels do not, so none is dropped or written into source text.
    Resampler(int size, Placement placement, const Window& window, Border border, bool live = false);

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] int taps() const { return taps_; }
    [[nodiscard]] Border border() const { return border_; }
    [[nodiscard]] bool live() const { return live_; }
    /// The weights repeat every `period` outputs, `advance` source samples further on.
    [[nodiscard]] int period() const { return period_; }
    [[nodiscard]] int advance() const { return advance_; }

    /// The first source sample of an output sample, which may lie outside the picture, as may `output`.
    [[nodiscard]] int first(int output) const;
    [[nodiscard]] std::span<const float> weights(int output) const;

    bool operator==(const Resampler&) const = default;

private:
    int size_;
    int taps_ = 0;
    int period_;
    int advance_;
    Border border_;
    bool live_;
    std::vector<int> first_;
    std::vector<float> weights_;
};

}  // namespace vidweir
