#pragma once

#include <span>

#include "pipeline/compute/opencl.hpp"
#include "pipeline/video/frame_pool.hpp"

namespace vidweir {

/// A plane as the kernels see it.
struct Binding {
    cl::Buffer buffer;
    /// Bytes from the buffer's start to the top row.
    cl_long origin = 0;
    cl_long stride = 0;
    /// A row that is to be read from a copy, and the bytes from the top row to that.
    cl_long moved_row = -1;
    cl_long moved_to = 0;
};

// For a device that works in the host's memory.

/// Kernels read whole vectors. If that could take them out of the plane's memory, they get a copy, which is added to
/// `copies`: of the last row if they read `by_rows`, and else of all.
Binding bind_input(const cl::Context& context, const Frame& frame, int plane, bool by_rows, const FramePool& pool,
                   std::vector<Plane>& copies);
Binding bind_output(const cl::Context& context, const Frame& frame, int plane);

// For a device with memory of its own. Areas are in the frame's pixels.

cl::Buffer device_plane(const cl::Context& context, Size bytes);
Binding bind_copy(const cl::Buffer& buffer, const Frame& frame, int plane);
void upload(const cl::CommandQueue& queue, const Frame& frame, int plane, std::span<const Rectangle> areas,
            const cl::Buffer& buffer, std::vector<cl::Event>& events);
void download(const cl::CommandQueue& queue, const cl::Buffer& buffer, const Frame& frame, int plane,
              std::span<const Rectangle> areas, std::vector<cl::Event>& events);

}  // namespace vidweir
