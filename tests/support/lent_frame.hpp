#pragma once

#include <algorithm>

#include "pipeline/video/frame.hpp"
#include "service/library/vidweir.h"

namespace vidweir::testing {

/// A frame as the C library takes it, for the length of a call.
struct LentFrame : vidweir_frame {
    explicit LentFrame(const Frame& frame) : vidweir_frame{} {
        std::ranges::transform(frame.planes, std::begin(planes), &Plane::data);
        std::ranges::transform(frame.planes, std::begin(strides), &Plane::stride);
    }

    operator const vidweir_frame*() const { return this; }
};

}  // namespace vidweir::testing
