#pragma once

#include "pipeline/graph/resampler.hpp"

namespace vidweir {

/// A resampler's columns, as `weigh_columns` in kernels/wide/lanes.cl and kernels/scalar/lanes.cl reads them.
struct ColumnTaps {
    /// Groups of taps for each output.
    int groups = 0;
    /// If not 0, outputs this far apart have taps one group apart, so that one read serves both.
    int pairing = 0;
    /// For each lane, the first column that it reads.
    std::vector<int32_t> firsts;
    /// For each vector, where its weights start.
    std::vector<int32_t> starts;
    std::vector<int32_t> weights;

    ColumnTaps(const Resampler& resampler, int lanes);
};

/// The same for kernels/fixed/lanes.cl, where each four outputs take two taps at a time from a window of eight columns.
struct ColumnWindows {
    /// Pairs of taps for each output.
    int groups = 0;
    /// For each four outputs, where their first window starts.
    std::vector<int32_t> firsts;
    /// For each vector, where its picks and weights start.
    std::vector<int32_t> starts;
    std::vector<int32_t> table;

    explicit ColumnWindows(const Resampler& resampler);

    /// Whether the outputs lie close enough together.
    static bool suit(const Resampler& resampler);
    /// The bits after the point of its weights.
    static int bits_for(const Resampler& resampler);
};

}  // namespace vidweir
