#include "pipeline/stream/timing.hpp"

#include <chrono>
#include <ctime>
#include <deque>

namespace vidweir {

Timing time_per_frame(int64_t frames, const std::function<void()>& work) {
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;
    const double cpu = static_cast<double>(std::clock() - cpu_start) * 1000 / CLOCKS_PER_SEC;
    return {wall.count() / static_cast<double>(frames), cpu / static_cast<double>(frames)};
}

void cycle_frames(Executor& executor, const std::vector<Frame>& frames, int64_t count) {
    std::deque<PendingFrame> pending;
    for (int64_t index = 0; index < count || !pending.empty(); ++index) {
        if (index < count) {
            pending.push_back(executor.submit(frames[index % frames.size()]));
        }
        if (index >= count || count_of(pending) >= executor.depth()) {
            pending.front().collect();
            pending.pop_front();
        }
    }
}

}  // namespace vidweir
