#include "pipeline/compute/executor.hpp"

#include <cmath>
#include <regex>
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
    moment_argument,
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
struct Rows {
    uint8_t* start;
    size_t pitch;
    Size bytes;

    Rows(const Plane& plane, Size size)
        : start(plane.row(plane.stride < 0 ? size.height - 1 : 0)),
          pitch(size.height == 1 ? size.width : std::abs(plane.stride)),
          bytes(size) {}

    [[nodiscard]] size_t length() const { return pitch * (bytes.height - 1) + bytes.width; }
    [[nodiscard]] cl::array<size_t, 3> region() const {
        return {static_cast<size_t>(bytes.width), static_cast<size_t>(bytes.height), 1};
    }
};

/// Whether kernels may read whole vectors past the plane's end. The rest of a page is always there to be read.
bool has_slack(const Plane& plane, const Rows& extent) {
    constexpr uintptr_t page = 4096;
    const uintptr_t end = std::bit_cast<uintptr_t>(extent.start) + extent.length();
    return round_up(end + plane.slack, page) - end >= FramePool::slack;
}

/// A failure to compile is blamed on a user's file if there is one, since our own kernels are tested.
cl::Program program_for(const Plan& plan, ProgramCache& programs) {
    try {
        return programs.get(plan.source);
    } catch (const CompileError& failure) {
        if (plan.user_files.empty()) {
            throw;
        }
        // Lines are counted here, since NVIDIA's compiler takes no notice of #line.
        static const std::regex complaint(":([0-9]{1,8}):[0-9]+(?: <.*?>)?: (?:error: )?(.*)");
        std::smatch parts;
        const int line = std::regex_search(failure.first_error, parts, complaint) ? std::stoi(parts[1]) : 0;
        for (const auto& [path, line_before, last_line] : plan.user_files) {
            if (line > line_before && line <= last_line) {
                throw UsageError("{}:{}: {}", path, line - line_before, parts.str(2));
            }
        }
        throw UsageError("{} does not compile ({}); check that its braces and names are whole and its own",
                         plan.user_files.back().path, line > 0 ? parts.str(2) : failure.first_error);
    }
}

cl::Buffer arena_for(const Plan& plan, const Device::Driver& driver) {
    if (const size_t most = driver.device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(); plan.arena_bytes > most) {
        throw UsageError(
            "the chain needs {} MB of working memory, and the device gives at most {} MB at once; use a smaller "
            "picture or milder values",
            plan.arena_bytes >> 20U, most >> 20U);
    }
    return {driver.context, CL_MEM_READ_WRITE, plan.arena_bytes};
}

size_t device_pitch(Size bytes) {
    return round_up(bytes.width, FramePool::row_alignment);
}

}  // namespace

Json to_json(const Finding& finding, int64_t frame, double seconds) {
    return {{"frame", frame},
            {"time", std::round(seconds * 1e6) / 1e6},
            {"filter", finding.filter},
            {"result", finding.result}};
}

struct PendingFrame::Work {
    Frame input;
    Frame output;
    cl::CommandQueue queue{};
    cl::Event done{};
    /// Some drivers spin while they wait.
    bool polls = false;
    /// What is on its way to the device, and from it.
    std::vector<Cells> uploads{};
    std::vector<std::tuple<Filter, Plane, size_t>> reports{};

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
    std::vector<Finding> ignored;
    return collect(ignored);
}

Frame PendingFrame::collect(std::vector<Finding>& findings) {
    const std::unique_ptr<Work> work = std::move(work_);
    if (const cl_int status = work->wait(); status != CL_SUCCESS) {
        with_opencl([&] { throw cl::Error(status, "a frame's work"); });
    }
    for (const auto& [filter, memory, count] : work->reports) {
        findings.push_back({filter.id, filter.type->report({std::bit_cast<const float*>(memory.data), count})});
    }
    return std::move(work->output);
}

struct Executor::Resources {
    /// A queue runs in order, so its next frame can use the same buffers.
    struct Queue {
        cl::CommandQueue commands;
        std::array<cl::Buffer, first_internal_plane> planes{};
    };

    cl::Context context;
    bool in_place;
    cl::Buffer table;
    /// Frames use it in turn, each after `arena_free`, so that they can leave things in it for the next.
    cl::Buffer arena;
    cl::Event arena_free;

    std::vector<Cells> uploaded;
    /// One of the two for each launch. A transform that is needed only once is let go of after that.
    std::vector<cl::Kernel> kernels;
    std::vector<std::shared_ptr<Fourier>> fouriers;
    std::vector<Queue> queues;
    size_t turn = 0;

    Resources(const Device& device, Plan& plan)
        : context(device.driver().context),
          in_place(device.works_in_place() && plan.schedule == Schedule::strips),
          table(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, plan.table.size() * sizeof(int32_t),
                plan.table.data()),
          arena(arena_for(plan, device.driver())),
          uploaded(plan.tables.size()) {
        const cl::Program program = program_for(plan, device.driver().programs);
        for (const Launch& launch : plan.launches) {
            fouriers.push_back(launch.fourier ? device.driver().fouriers.get(launch.fourier->shape) : nullptr);
            if (launch.fourier) {
                kernels.emplace_back();
                continue;
            }
            cl::Kernel& kernel = kernels.emplace_back(program, launch.kernel.c_str());
            kernel.setArg(table_argument, table);
            kernel.setArg(header_argument, launch.header);
            kernel.setArg(arena_argument, arena);
        }
        while (count_of(queues) < (in_place ? 1 : transfer_queues)) {
            Queue queue{{context, device.driver().device}};
            for (int plane = 0; plane < first_internal_plane && !in_place; ++plane) {
                if (plan.touched.at(plane)) {
                    const VideoFormat& format = plane < first_output_plane ? plan.input : plan.output;
                    const Size bytes = format.pixels->plane_bytes(plane % max_planes, format.size);
                    queue.planes.at(plane) = {context, CL_MEM_READ_WRITE,
                                              device_pitch(bytes) * bytes.height + FramePool::slack};
                }
            }
            queues.push_back(std::move(queue));
        }
        queues[0].commands.enqueueFillBuffer(arena, cl_int{0}, 0, plan.arena_bytes);

        queues[0].commands.finish();
    }

    [[nodiscard]] Binding bind_in_place(Plane& plane, Size bytes, bool is_input, const FramePool& pool) const {
        if (is_input && !has_slack(plane, {plane, bytes})) {
            const Plane padded = pool.plane(bytes);
            copy_plane(plane, padded, bytes);
            plane = padded;
        }
        const Rows extent(plane, bytes);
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

    void prepare_arena(const Plan& plan, PendingFrame::Work& work) {
        if (!in_place && arena_free() != nullptr) {
            const std::vector before{arena_free};
            work.queue.enqueueBarrierWithWaitList(&before);
        }
        if (plan.cleared.bytes > 0) {
            work.queue.enqueueFillBuffer(arena, cl_int{0}, plan.cleared.offset, plan.cleared.bytes);
        }
        for (size_t index = 0; index < plan.tables.size(); ++index) {
            if (const Cells cells = plan.tables[index].content(); cells != uploaded[index]) {
                work.uploads.push_back(cells);
                work.queue.enqueueWriteBuffer(arena, CL_FALSE, plan.tables[index].offset,
                                              cells->size() * sizeof(int32_t), cells->data());
                uploaded[index] = cells;
            }
        }
    }

    /// Into pinned memory, since some drivers wait for a read into any other.
    void read_reports(const Plan& plan, PendingFrame::Work& work, const FramePool& pool, cl::Event& done) const {
        for (const auto& [filter, sheet, extent] : plan.reports) {
            const Plane memory = pool.plane({static_cast<int>(extent.bytes), 1});
            work.reports.emplace_back(filter, memory, extent.bytes / sizeof(float));
            work.queue.enqueueReadBuffer(arena, CL_FALSE, extent.offset, extent.bytes, memory.data, nullptr, &done);
        }
    }

    void launch_all(std::span<const Launch> launches, Queue& queue, const Bindings& bindings, cl_int2 moment,
                    cl::Event& done) {
        cl_long8 origins{};
        cl_long8 strides{};
        std::ranges::transform(bindings, std::begin(origins.s), &Binding::origin);
        std::ranges::transform(bindings, std::begin(strides.s), &Binding::stride);
        for (size_t index = 0; index < launches.size(); ++index) {
            const auto& [name, items, group, header, fourier] = launches[index];
            if (fouriers[index]) {
                fouriers[index]->enqueue(queue.commands, arena, fourier->offset, fourier->is_inverse);
            }
            if (fourier) {
                fouriers[index] = fourier->is_once ? nullptr : fouriers[index];
                continue;
            }
            cl::Kernel& kernel = kernels[index];
            kernel.setArg(moment_argument, moment);
            kernel.setArg(origins_argument, origins);
            kernel.setArg(strides_argument, strides);
            for (cl_uint plane = 0; plane < bindings.size(); ++plane) {
                kernel.setArg(first_plane + plane, bindings.at(plane).buffer);
            }

            queue.commands.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(items.width, items.height),
                                                cl::NDRange(group.width, group.height), nullptr,
                                                index + 1 == launches.size() ? &done : nullptr);
        }
    }

    void enqueue(const Plan& plan, PendingFrame::Work& work, const FramePool& pool, int frame_number,
                 bool makes_picture) {
        Queue& queue = queues[turn++ % queues.size()];
        work.queue = queue.commands;
        work.polls = !in_place;
        const auto& touched = makes_picture ? plan.touched : plan.touched_to_measure;
        Bindings bindings;
        for (int index = 0; index < first_internal_plane; ++index) {
            const bool is_input = index < first_output_plane;
            Frame& frame = is_input ? work.input : work.output;
            if (touched.at(index)) {
                Plane& plane = frame.planes.at(index % max_planes);
                const Size bytes = frame.plane_bytes(index % max_planes);
                bindings.at(index) = in_place ? bind_in_place(plane, bytes, is_input, pool)
                                              : bind_copy(queue.planes.at(index), plane, bytes);
                if (const Rows extent(plane, bytes); is_input && !in_place) {
                    queue.commands.enqueueWriteBufferRect(queue.planes.at(index), CL_FALSE, {}, {}, extent.region(),
                                                          device_pitch(bytes), 0, extent.pitch, 0, extent.start);
                }
            }
        }
        cl::Event done;
        prepare_arena(plan, work);
        launch_all(std::span(plan.launches).first(makes_picture ? plan.launches.size() : plan.measuring_launches),
                   queue, bindings, {{frame_number, static_cast<int>(work.input.fields)}}, done);
        read_reports(plan, work, pool, done);
        arena_free = done;
        for (int plane = 0; plane < max_planes && !in_place; ++plane) {
            if (touched.at(first_output_plane + plane)) {
                const Rows extent(work.output.planes.at(plane), work.output.plane_bytes(plane));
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
    return start(input, std::move(output), true);
}

PendingFrame Executor::measure(const Frame& input) {
    const bool writes_planes =
        std::count(plan_.touched_to_measure.begin() + first_output_plane, plan_.touched_to_measure.end(), true) > 0;
    return writes_planes ? submit(input) : start(input, {plan_.output}, false);
}

PendingFrame Executor::start(const Frame& input, Frame output, bool makes_picture) {
    if (input.format != plan_.input || output.format != plan_.output) {
        throw Error("a frame of {} reached a plan for {}", describe(input.format), describe(plan_.input));
    }
    output.time = input.time;
    output.duration = input.duration;
    auto owned = std::make_unique<PendingFrame::Work>(PendingFrame::Work{input, std::move(output)});
    PendingFrame::Work& work = *owned;
    PendingFrame pending(std::move(owned));
    if (resources_ && (makes_picture || plan_.measuring_launches > 0)) {
        with_opencl([&] { resources_->enqueue(plan_, work, device_->pool(), frame_, makes_picture); });
        // Past the last number it goes on from an even one that is not 0.
        frame_ = frame_ == INT_MAX ? 2 : frame_ + 1;
    }
    for (int plane = 0; plane < max_planes && makes_picture; ++plane) {
        const std::optional<int> source = plan_.unchanged.at(plane);
        if (source && input.planes.at(*source).data != work.output.planes.at(plane).data) {
            copy_plane(input.planes.at(*source), work.output.planes.at(plane), work.output.plane_bytes(plane));
        }
    }
    return pending;
}

}  // namespace vidweir
