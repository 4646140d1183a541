#pragma once

#include <atomic>
#include "pipeline/compute/opencl.hpp"
#include "pipeline/compute/pending_frame.hpp"

namespace vidweir {

/// What a device is doing for one frame, and the memory that it uses for that.
struct PendingFrame::Work {
    Frame input;
    Frame output;
    cl::CommandQueue queue{};
    /// One for each command, since a driver may carry on after one has failed. The queue runs them in order.
    std::vector<cl::Event> events{};
    /// Shared by all frames that use the same working memory, which a failure leaves in doubt.
    std::shared_ptr<std::atomic<cl_int>> failure{};
    /// Some drivers spin while they wait.
    bool polls = false;
    /// Copies of the input's rows, which the kernels read in their place.
    std::vector<Plane> copies{};
    /// What is on its way to the device, and from it.
    std::vector<Cells> uploads{};
    std::vector<std::tuple<Filter, Plane, size_t>> reports{};

    /// For a command that is about to be enqueued.
    cl::Event* next_event() { return &events.emplace_back(); }

    /// Waits for all commands, and returns the failure, if there is one.
    cl_int wait();
};

}  // namespace vidweir
