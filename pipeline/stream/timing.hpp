#pragma once

#include <functional>

#include "pipeline/compute/executor.hpp"

namespace vidweir {

struct Timing {
    double wall_ms = 0;
    /// Of all threads of the process.
    double cpu_ms = 0;
};

/// What `work` takes for each of its `frames`.
Timing time_per_frame(int64_t frames, const std::function<void()>& work);

/// Sends `count` frames through an executor, taking `frames` in turn, with as many under way as a conversion has.
void cycle_frames(Executor& executor, const std::vector<Frame>& frames, int64_t count);

}  // namespace vidweir
