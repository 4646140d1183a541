#pragma once

#include "pipeline/compute/opencl.hpp"
#include "pipeline/compute/pending_frame.hpp"

namespace vidweir {

/// What a device is doing for one frame, and the memory that it uses for that.
struct PendingFrame::Work {
    Frame input;
    Frame output;
    cl::CommandQueue queue{};
    cl::Event done{};
    /// Some drivers spin while they wait.
    bool polls = false;
    /// Copies of the input's rows, which the kernels read in their place.
    std::vector<Plane> copies{};
    /// What is on its way to the device, and from it.
    std::vector<Cells> uploads{};
    std::vector<std::tuple<Filter, Plane, size_t>> reports{};

    cl_int wait();
};

}  // namespace vidweir
