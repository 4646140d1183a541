#pragma once

#include <algorithm>
#include <cstdint>

#include "pipeline/support/arithmetic.hpp"

namespace vidweir {

/// What lies beyond a picture's edge. The order is that of the constants in kernels/common.cl.
enum class Border : uint8_t { reflect, nearest, wrap };

/// The position within [0, size) that stands for `position`.
inline int inside(int position, int size, Border border) {
    if (position >= 0 && position < size) {
        return position;
    }
    if (border == Border::nearest) {
        return std::clamp(position, 0, size - 1);
    }
    const int period = border == Border::wrap ? size : 2 * size;
    const int phase = position - divide_down(position, period) * period;
    return phase < size ? phase : period - 1 - phase;
}

}  // namespace vidweir
