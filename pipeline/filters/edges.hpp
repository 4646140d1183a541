#pragma once

#include "pipeline/graph/signal.hpp"

namespace vidweir {

/// Sobel's, with weights 1 2 1. It is taken on the samples as they are, so it is exactly 0 where they are all alike.
struct Gradient {
    explicit Gradient(const Signal& signal);

    Signal across;
    Signal down;
    /// Times this, a step from 0 to 1 has a length of 1.
    double gain = 1;
};

}  // namespace vidweir
