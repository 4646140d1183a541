#include "pipeline/compute/executor.hpp"

#include <thread>

#include "pipeline/compute/driver.hpp"

namespace vidweir {
namespace {

/// Upload, kernels and download of successive frames overlap when each has a queue of its own.
constexpr int transfer_queues = 3;

/// The positions of KERNEL_PARAMETERS in kernels/common.cl.
enum Argument : cl_uint {
    table_argument,
    header_argument,
    arena_argument,
    origins_argument,
    strides_argument,
    first_plane
};

/// A plane as the kernels see it.
struct Binding {
    cl::Buffer buffer;
    /// Bytes from the buffer's start to the top row.
    cl_long origin = 0;
    cl_long stride = 0;
};
using Bindings = std::array<Binding, first_internal_plane>;

/// A plane's rows in the order of memory.
struct Extent {
    uint8_t* start;
    size_t pitch;
    Size bytes;

    Extent(const Plane& plane, Size size)
        : start(plane.row(plane.stride < 0 ? size.height - 1 : 0)),
          pitch(size.height == 1 ? size.width : std::abs(plane.stride)),
          bytes(size) {}

    [[nodiscard]] size_t length() const { return pitch * (bytes.height - 1) + bytes.width; }
    [[nodiscard]] cl::array<size_t, 3> region() const {
        return {static_cast<size_t>(bytes.width), static_cast<size_t>(bytes.height), 1};
    }
};

/// Whether kernels may read whole vectors past the plane's end. The rest of a page is always there to be read.
bool has_slack(const Plane& plane, const Extent& extent) {
    constexpr uintptr_t page = 4096;
    const uintptr_t end = std::bit_cast<uintptr_t>(extent.start) + extent.length();
    return round_up(end + plane.slack, page) - end >= FramePool::slack;
}

size_t device_pitch(Size bytes) {
    return round_up(bytes.width, FramePool::row_alignment);
}

}  // namespace

struct PendingFrame::Work {
    Frame input;
    Frame output;
    cl::CommandQueue queue{};
    cl::Event done{};
    /// Some drivers spin while they wait.
    bool polls = false;

    cl_int wait() {
        cl_int status = CL_COMPLETE;
        if (done() == nullptr) {
            // Whatever was enqueued before a failure may still be using the frames.
            return queue() == nullptr ? status : clFinish(queue());
        }
        if (!polls) {
            return clWaitForEvents(1, &done());
        }
        while (clGetEventInfo(done(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr) ==
               CL_SUCCESS) {
            if (status <= CL_COMPLETE) {
                return status;
            }
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
        return CL_INVALID_EVENT;
    }
};

PendingFrame::PendingFrame(std::unique_ptr<Work> work) : work_(std::move(work)) {}

PendingFrame::PendingFrame(const Frame& frame) : work_(std::make_unique<Work>(Work{{}, frame})) {}

PendingFrame::PendingFrame(PendingFrame&& other) noexcept = default;

PendingFrame& PendingFrame::operator=(PendingFrame&& other) noexcept {
    work_.swap(other.work_);
    return *this;
}

PendingFrame::~PendingFrame() {
    if (work_) {
        work_->wait();
    }
}

Frame PendingFrame::collect() {
    const std::unique_ptr<Work> work = std::move(work_);
    if (const cl_int status = work->wait(); status != CL_SUCCESS) {
        with_opencl([&] { throw cl::Error(status, "a frame's work"); });
    }
    return std::move(work->output);
}

struct Executor::Resources {
    /// A queue runs in order, so its next frame can use the same buffers.
    struct Queue {
        cl::CommandQueue commands;
        cl::Buffer arena;
        std::vector<cl::Kernel> kernels{};
        std::array<cl::Buffer, first_internal_plane> planes{};
    };

    cl::Context context;
    bool in_place;
    cl::Buffer table;
    std::vector<Queue> queues;
    size_t turn = 0;

    Resources(const Device& device, Plan& plan)
        : context(device.driver().context),
          in_place(device.works_in_place() && plan.schedule == Schedule::strips),
          table(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, plan.table.size() * sizeof(int32_t),
                plan.table.data()) {
        const cl::Program program = device.driver().programs.get(plan.source);
        while (count_of(queues) < (in_place ? 1 : transfer_queues)) {
            Queue queue{{context, device.driver().device}, {context, CL_MEM_READ_WRITE, plan.arena_bytes}};
            queue.commands.enqueueFillBuffer(queue.arena, cl_int{0}, 0, plan.arena_bytes);
            for (const Launch& launch : plan.launches) {
                cl::Kernel& kernel = queue.kernels.emplace_back(program, launch.kernel.c_str());
                kernel.setArg(table_argument, table);
                kernel.setArg(header_argument, launch.header);
                kernel.setArg(arena_argument, queue.arena);
            }
            for (int plane = 0; plane < first_internal_plane && !in_place; ++plane) {
                if (plan.touched.at(plane)) {
                    const VideoFormat& format = plane < first_output_plane ? plan.input : plan.output;
                    const Size bytes = format.pixels->plane_bytes(plane % max_planes, format.size);
                    queue.planes.at(plane) = {context, CL_MEM_READ_WRITE,
                                              device_pitch(bytes) * bytes.height + FramePool::slack};
                }
            }
            queue.commands.finish();
            queues.push_back(std::move(queue));
        }
    }

    [[nodiscard]] Binding bind_in_place(Plane& plane, Size bytes, bool is_input, const FramePool& pool) const {
        if (is_input && !has_slack(plane, {plane, bytes})) {
            const Plane padded = pool.plane(bytes);
            copy_plane(plane, padded, bytes);
            plane = padded;
        }
        const Extent extent(plane, bytes);
        const cl_mem_flags access = is_input ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
        return {
            {context, access | CL_MEM_USE_HOST_PTR, extent.length() + (is_input ? FramePool::slack : 0), extent.start},
            plane.data - extent.start,
            plane.stride};
    }

    /// The rows keep the order that they have in the host's memory, so one copy moves them all.
    static Binding bind_copy(const cl::Buffer& buffer, const Plane& plane, Size bytes) {
        const auto pitch = static_cast<cl_long>(device_pitch(bytes));
        return plane.stride < 0 ? Binding{buffer, pitch * (bytes.height - 1), -pitch} : Binding{buffer, 0, pitch};
    }

    static void launch_all(const Plan& plan, Queue& queue, const Bindings& bindings, cl::Event& done) {
        cl_long8 origins{};
        cl_long8 strides{};
        std::ranges::transform(bindings, std::begin(origins.s), &Binding::origin);
        std::ranges::transform(bindings, std::begin(strides.s), &Binding::stride);
        for (size_t index = 0; index < plan.launches.size(); ++index) {
            cl::Kernel& kernel = queue.kernels[index];
            kernel.setArg(origins_argument, origins);
            kernel.setArg(strides_argument, strides);
            for (cl_uint plane = 0; plane < bindings.size(); ++plane) {
                kernel.setArg(first_plane + plane, bindings.at(plane).buffer);
            }
            const auto& [name, items, group, header] = plan.launches[index];
            queue.commands.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(items.width, items.height),
                                                cl::NDRange(group.width, group.height), nullptr,
                                                index + 1 == plan.launches.size() ? &done : nullptr);
        }
    }

    void enqueue(const Plan& plan, PendingFrame::Work& work, const FramePool& pool) {
        Queue& queue = queues[turn++ % queues.size()];
        work.queue = queue.commands;
        work.polls = !in_place;
        Bindings bindings;
        for (int index = 0; index < first_internal_plane; ++index) {
            const bool is_input = index < first_output_plane;
            Frame& frame = is_input ? work.input : work.output;
            if (plan.touched.at(index)) {
                Plane& plane = frame.planes.at(index % max_planes);
                const Size bytes = frame.plane_bytes(index % max_planes);
                bindings.at(index) = in_place ? bind_in_place(plane, bytes, is_input, pool)
                                              : bind_copy(queue.planes.at(index), plane, bytes);
                if (const Extent extent(plane, bytes); is_input && !in_place) {
                    queue.commands.enqueueWriteBufferRect(queue.planes.at(index), CL_FALSE, {}, {}, extent.region(),
                                                          device_pitch(bytes), 0, extent.pitch, 0, extent.start);
                }
            }
        }
        cl::Event done;
        launch_all(plan, queue, bindings, done);
        for (int plane = 0; plane < max_planes && !in_place; ++plane) {
            if (plan.touched.at(first_output_plane + plane)) {
                const Extent extent(work.output.planes.at(plane), work.output.plane_bytes(plane));
                queue.commands.enqueueReadBufferRect(queue.planes.at(first_output_plane + plane), CL_FALSE, {}, {},
                                                     extent.region(), device_pitch(extent.bytes), 0, extent.pitch, 0,
                                                     extent.start, nullptr, &done);
            }
        }
        queue.commands.flush();
        work.done = std::move(done);
    }
};

Executor::Executor(std::shared_ptr<Device> device, Plan plan) : device_(std::move(device)), plan_(std::move(plan)) {
    if (!plan_.launches.empty()) {
        resources_ = with_opencl([&] { return std::make_unique<Resources>(*device_, plan_); });
    }
}

Executor::~Executor() = default;

int Executor::depth() const {
    return resources_ && !resources_->in_place ? transfer_queues + 1 : 2;
}

PendingFrame Executor::submit(const Frame& input) {
    Frame output{plan_.output};
    for (int plane = 0; plane < plan_.output.pixels->plane_count(); ++plane) {
        const std::optional<int> source = plan_.unchanged.at(plane);
        output.planes.at(plane) = source ? input.planes.at(*source) : device_->pool().plane(output.plane_bytes(plane));
    }
    return submit(input, std::move(output));
}

PendingFrame Executor::submit(const Frame& input, Frame output) {
    if (input.format != plan_.input || output.format != plan_.output) {
        throw Error("a frame of {} reached a plan for {}", describe(input.format), describe(plan_.input));
    }
    output.time = input.time;
    output.duration = input.duration;
    auto owned = std::make_unique<PendingFrame::Work>(PendingFrame::Work{input, std::move(output)});
    PendingFrame::Work& work = *owned;
    PendingFrame pending(std::move(owned));
    if (resources_) {
        with_opencl([&] { resources_->enqueue(plan_, work, device_->pool()); });
    }
    for (int plane = 0; plane < max_planes; ++plane) {
        const std::optional<int> source = plan_.unchanged.at(plane);
        if (source && input.planes.at(*source).data != work.output.planes.at(plane).data) {
            copy_plane(input.planes.at(*source), work.output.planes.at(plane), work.output.plane_bytes(plane));
        }
    }
    return pending;
}

}  // namespace vidweir
