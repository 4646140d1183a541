#include "pipeline/compute/transfers.hpp"

#include <bit>

#include "pipeline/support/arithmetic.hpp"

namespace vidweir {
namespace {

/// A plane's rows in the order of memory. They keep that order on a device, so that one copy moves them all.
struct RowsInMemory {
    bool is_upside_down;
    int last_row;
    uint8_t* start;
    size_t pitch;
    Size bytes;

    RowsInMemory(const Plane& plane, Size size)
        : is_upside_down(plane.stride < 0),
          last_row(is_upside_down ? 0 : size.height - 1),
          start(plane.row(size.height - 1 - last_row)),
          pitch(size.height == 1 ? size.width : std::abs(plane.stride)),
          bytes(size) {}

    [[nodiscard]] size_t length() const { return pitch * (bytes.height - 1) + bytes.width; }

    /// The corner and the size of some bytes, as OpenCL takes them.
    [[nodiscard]] std::array<cl::array<size_t, 3>, 2> box(const Rectangle& part) const {
        const int y = is_upside_down ? bytes.height - part.y - part.size.height : part.y;
        return {{{static_cast<size_t>(part.x), static_cast<size_t>(y), 0},
                 {static_cast<size_t>(part.size.width), static_cast<size_t>(part.size.height), 1}}};
    }
};

/// The rest of a page is always there to be read.
bool has_slack(const Plane& plane, const RowsInMemory& rows) {
    constexpr uintptr_t page = 4096;
    const uintptr_t end = std::bit_cast<uintptr_t>(rows.start) + rows.length();
    return round_up(end + plane.slack, page) - end >= FramePool::slack;
}

Binding bind_in_place(const cl::Context& context, const Plane& plane, Size bytes, cl_mem_flags access) {
    const RowsInMemory rows(plane, bytes);
    return {{context, access | CL_MEM_USE_HOST_PTR, rows.length(), rows.start}, plane.data - rows.start, plane.stride};
}

size_t device_pitch(Size bytes) {
    return round_up(bytes.width, FramePool::row_alignment);
}

}  // namespace

Binding bind_input(const cl::Context& context, const Frame& frame, int plane, bool by_rows, const FramePool& pool,
                   std::vector<Plane>& copies) {
    const Plane& own = frame.planes.at(plane);
    const Size bytes = frame.plane_bytes(plane);
    const RowsInMemory rows(own, bytes);
    if (has_slack(own, rows)) {
        return bind_in_place(context, own, bytes, CL_MEM_READ_ONLY);
    }
    if (!by_rows || rows.pitch < FramePool::slack) {
        copy_plane(own, copies.emplace_back(pool.plane(bytes)), bytes);
        return bind_in_place(context, copies.back(), bytes, CL_MEM_READ_ONLY);
    }
    copy_plane(own.from(0, rows.last_row), copies.emplace_back(pool.plane({bytes.width, 1})), {bytes.width, 1});
    Binding binding = bind_in_place(context, own, bytes, CL_MEM_READ_ONLY);
    binding.moved_row = rows.last_row;
    binding.moved_to = std::bit_cast<intptr_t>(copies.back().data) - std::bit_cast<intptr_t>(own.data);
    return binding;
}

Binding bind_output(const cl::Context& context, const Frame& frame, int plane) {
    return bind_in_place(context, frame.planes.at(plane), frame.plane_bytes(plane), CL_MEM_WRITE_ONLY);
}

cl::Buffer device_plane(const cl::Context& context, Size bytes) {
    return {context, CL_MEM_READ_WRITE, device_pitch(bytes) * bytes.height + FramePool::slack};
}

Binding bind_copy(const cl::Buffer& buffer, const Frame& frame, int plane) {
    const Size bytes = frame.plane_bytes(plane);
    const auto pitch = static_cast<cl_long>(device_pitch(bytes));
    return frame.planes.at(plane).stride < 0 ? Binding{buffer, pitch * (bytes.height - 1), -pitch}
                                             : Binding{buffer, 0, pitch};
}

void upload(const cl::CommandQueue& queue, const Frame& frame, int plane, std::span<const Rectangle> areas,
            const cl::Buffer& buffer, std::vector<cl::Event>& events) {
    const RowsInMemory rows(frame.planes.at(plane), frame.plane_bytes(plane));
    for (const Rectangle& area : areas) {
        const auto [corner, size] = rows.box(frame.bytes_of(plane, area));
        queue.enqueueWriteBufferRect(buffer, CL_FALSE, corner, corner, size, device_pitch(rows.bytes), 0, rows.pitch, 0,
                                     rows.start, nullptr, &events.emplace_back());
    }
}

void download(const cl::CommandQueue& queue, const cl::Buffer& buffer, const Frame& frame, int plane,
              std::span<const Rectangle> areas, std::vector<cl::Event>& events) {
    const RowsInMemory rows(frame.planes.at(plane), frame.plane_bytes(plane));
    for (const Rectangle& area : areas) {
        const auto [corner, size] = rows.box(frame.bytes_of(plane, area));
        queue.enqueueReadBufferRect(buffer, CL_FALSE, corner, corner, size, device_pitch(rows.bytes), 0, rows.pitch, 0,
                                    rows.start, nullptr, &events.emplace_back());
    }
}

}  // namespace vidweir
