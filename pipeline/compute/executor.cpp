#include "pipeline/compute/executor.hpp"

#include <climits>
#include <numeric>
#include <regex>

#include "pipeline/compute/driver.hpp"
#include "pipeline/compute/frame_work.hpp"
#include "pipeline/compute/transfers.hpp"

namespace vidweir {
namespace {

/// Upload, kernels and download of successive frames overlap when each has a queue of its own. The fourth is for
/// kernels that take longer than a transfer.
constexpr int transfer_queues = 4;

/// The positions of KERNEL_PARAMETERS in kernels/common.cl.
enum Argument : uint8_t {
    table_argument,
    header_argument,
    arena_argument,
    moment_argument,
    origins_argument,
    strides_argument,
    moved_argument,
    first_plane
};

using Bindings = std::array<Binding, first_internal_plane>;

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

/// Patches are written into it between two launches. PoCL then reads them from the plan itself, with no command.
cl::Buffer table_for(Plan& plan, const cl::Context& context, bool in_place) {
    const cl_mem_flags use = in_place && plan.patchwork ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    return {context, CL_MEM_READ_ONLY | use, plan.table.size() * sizeof(int32_t), plan.table.data()};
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

/// Whether each queue should have an arena, so that one frame's kernels fill the gaps between another's.
bool may_overlap(const Plan& plan) {
    constexpr size_t most_bytes = size_t{512} << 20U;
    return plan.keeps_nothing && plan.launches.size() > 1 && plan.arena_bytes <= most_bytes;
}

/// A device may take fewer work-items at once than the plan asks for, the more so for a kernel with many registers. No
/// kernel minds, since none shares memory within a group.
Size group_for(const cl::Kernel& kernel, const cl::Device& device, Size group) {
    const size_t most = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
    const std::vector<size_t> sides = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    const auto fitting = [](int wanted, size_t limit) {
        return std::gcd(wanted, std::bit_floor(std::max<size_t>(1, limit)));
    };
    const auto width = static_cast<int>(fitting(group.width, std::min(most, sides.at(0))));
    return {width, static_cast<int>(fitting(group.height, std::min(most / width, sides.at(1))))};
}

/// The parts of a frame that the work is about.
std::vector<Rectangle> areas_of(const Plan& plan, const std::vector<Patch>* patches, bool of_input) {
    if (patches == nullptr) {
        return {{0, 0, of_input ? plan.input.size : plan.output.size}};
    }
    std::vector<Rectangle> areas;
    for (const Patch& patch : *patches) {
        areas.push_back(of_input ? patch.input(*plan.patchwork) : patch.output(*plan.patchwork));
    }
    return areas;
}

}  // namespace

struct Executor::Resources {
    /// Frames use it in turn, each after `free`, so that they can leave things in it for the next.
    struct Arena {
        cl::Buffer buffer;
        cl::Event free{};
    };

    /// A queue runs in order, so its next frame can use the same buffers.
    struct Queue {
        cl::CommandQueue commands;
        std::shared_ptr<Arena> arena{};
        std::array<cl::Buffer, first_internal_plane> planes{};
    };

    cl::Context context;
    bool in_place;
    cl::Buffer table;
    std::vector<Cells> uploaded;
    /// One of the two for each launch. A transform that is needed only once is let go of after that.
    std::vector<cl::Kernel> kernels;
    std::vector<std::shared_ptr<Fourier>> fouriers;
    std::vector<Queue> queues;
    size_t turn = 0;
    std::shared_ptr<std::atomic<cl_int>> failure = std::make_shared<std::atomic<cl_int>>(CL_SUCCESS);

    Resources(const Device& device, Plan& plan)
        : context(device.driver().context),
          in_place(device.works_in_place() && plan.schedule == Schedule::strips),
          table(table_for(plan, context, in_place)),
          uploaded(plan.tables.size()) {
        const cl::Program program = program_for(plan, device.driver().programs);
        for (Launch& launch : plan.launches) {
            fouriers.push_back(launch.fourier ? device.driver().fouriers.get(launch.fourier->shape) : nullptr);
            if (launch.fourier) {
                kernels.emplace_back();
                continue;
            }
            cl::Kernel& kernel = kernels.emplace_back(program, launch.kernel.c_str());
            kernel.setArg(table_argument, table);
            launch.group = group_for(kernel, device.driver().device, launch.group);
        }
        while (count_of(queues) < (in_place ? 1 : transfer_queues)) {
            Queue queue{{context, device.driver().device}};
            if (queues.empty() || may_overlap(plan)) {
                queue.arena = std::make_shared<Arena>(Arena{arena_for(plan, device.driver())});
                queue.commands.enqueueFillBuffer(queue.arena->buffer, cl_int{0}, 0, plan.arena_bytes);
                queue.commands.finish();
            } else {
                queue.arena = queues[0].arena;
            }
            for (int plane = 0; plane < first_internal_plane && !in_place; ++plane) {
                if (plan.touched.at(plane)) {
                    const VideoFormat& format = plane < first_output_plane ? plan.input : plan.output;
                    const Size bytes = format.pixels->plane_bytes(plane % max_planes, format.size);
                    queue.planes.at(plane) = device_plane(context, bytes);
                }
            }
            queues.push_back(std::move(queue));
        }
    }

    /// Whether the host has something new for the kernels, beside the frame.
    [[nodiscard]] bool has_new_tables(const Plan& plan) const {
        return !std::ranges::equal(plan.tables, uploaded, {}, [](const Table& it) { return it.content(); });
    }

    void prepare_arena(const Plan& plan, PendingFrame::Work& work, const Queue& queue) {
        const auto& [arena, free] = *queue.arena;
        if (queue.arena.use_count() > 1 && free() != nullptr) {
            const std::vector before{free};
            work.queue.enqueueBarrierWithWaitList(&before);
        }
        if (plan.cleared.bytes > 0) {
            work.queue.enqueueFillBuffer(arena, cl_int{0}, plan.cleared.offset, plan.cleared.bytes, nullptr,
                                         work.next_event());
        }
        for (size_t index = 0; index < plan.tables.size(); ++index) {
            if (const Cells cells = plan.tables[index].content(); cells != uploaded[index]) {
                work.uploads.push_back(cells);
                work.queue.enqueueWriteBuffer(arena, CL_FALSE, plan.tables[index].offset,
                                              cells->size() * sizeof(int32_t), cells->data(), nullptr,
                                              work.next_event());
                uploaded[index] = cells;
            }
        }
    }

    /// Into pinned memory, since some drivers wait for a read into any other.
    static void read_reports(const Plan& plan, PendingFrame::Work& work, const cl::Buffer& arena,
                             const FramePool& pool) {
        for (const auto& [filter, sheet, extent] : plan.reports) {
            const Plane memory = pool.plane({static_cast<int>(extent.bytes), 1});
            work.reports.emplace_back(filter, memory, extent.bytes / sizeof(float));
            work.queue.enqueueReadBuffer(arena, CL_FALSE, extent.offset, extent.bytes, memory.data, nullptr,
                                         work.next_event());
        }
    }

    void launch_all(std::span<const Launch> launches, PendingFrame::Work& work, const cl::Buffer& arena,
                    const Bindings& bindings, cl_int2 moment) {
        cl_long8 origins{};
        cl_long8 strides{};
        std::ranges::transform(bindings, std::begin(origins.s), &Binding::origin);
        std::ranges::transform(bindings, std::begin(strides.s), &Binding::stride);
        cl_long8 moved{};
        for (size_t plane = 0; plane < max_planes; ++plane) {
            moved.s[2 * plane] = bindings.at(plane).moved_row;
            moved.s[2 * plane + 1] = bindings.at(plane).moved_to;
        }
        for (size_t index = 0; index < launches.size(); ++index) {
            const auto& [name, items, group, header, fourier] = launches[index];
            if (fouriers[index]) {
                fouriers[index]->enqueue(work.queue, arena, fourier->offset, fourier->is_inverse);
            }
            if (fourier) {
                fouriers[index] = fourier->is_once ? nullptr : fouriers[index];
                continue;
            }
            cl::Kernel& kernel = kernels[index];
            kernel.setArg(header_argument, header);
            kernel.setArg(arena_argument, arena);
            kernel.setArg(moved_argument, moved);
            kernel.setArg(moment_argument, moment);
            kernel.setArg(origins_argument, origins);
            kernel.setArg(strides_argument, strides);
            for (cl_uint plane = 0; plane < bindings.size(); ++plane) {
                kernel.setArg(first_plane + plane, bindings.at(plane).buffer);
            }

            work.queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(items.width, items.height),
                                            cl::NDRange(group.width, group.height), nullptr, work.next_event());
        }
        if (launches.back().fourier) {
            work.queue.enqueueMarkerWithWaitList(nullptr, work.next_event());
        }
    }

    Bindings bind(const Plan& plan, PendingFrame::Work& work, const Queue& queue, const FramePool& pool,
                  const std::array<bool, first_internal_plane>& touched) const {
        Bindings bindings;
        for (int index = 0; index < first_internal_plane; ++index) {
            const int plane = index % max_planes;
            const Frame& frame = index < first_output_plane ? work.input : work.output;
            if (touched.at(index)) {
                bindings.at(index) =
                    !in_place ? bind_copy(queue.planes.at(index), frame, plane)
                    : index >= first_output_plane
                        ? bind_output(context, frame, plane)
                        : bind_input(context, frame, plane, !plan.read_as_sheet.at(plane), pool, work.copies);
            }
        }
        return bindings;
    }

    void enqueue(Plan& plan, PendingFrame::Work& work, const FramePool& pool, int frame_number, bool makes_picture,
                 const std::vector<Patch>* patches) {
        Queue& queue = queues[turn++ % queues.size()];
        work.queue = queue.commands;
        work.polls = !in_place;
        work.failure = failure;
        const auto& touched = makes_picture ? plan.touched : plan.touched_to_measure;
        const Bindings bindings = bind(plan, work, queue, pool, touched);
        for (int plane = 0; plane < max_planes && !in_place; ++plane) {
            if (touched.at(plane)) {
                upload(queue.commands, work.input, plane, areas_of(plan, patches, true), queue.planes.at(plane),
                       work.events);
            }
        }
        prepare_arena(plan, work, queue);
        // A GPU computes all in less time than it takes to move the patches.
        std::span launches =
            std::span(plan.launches).first(makes_picture ? plan.launches.size() : plan.measuring_launches);
        Launch patching;
        if (in_place && patches != nullptr) {
            launches = {&(patching = write_patches(plan, *patches)), 1};
        }
        launch_all(launches, work, queue.arena->buffer, bindings,
                   {{frame_number, static_cast<int>(work.input.fields)}});
        read_reports(plan, work, queue.arena->buffer, pool);
        queue.arena->free = work.events.back();
        for (int plane = 0; plane < max_planes && !in_place; ++plane) {
            if (const int index = first_output_plane + plane; touched.at(index)) {
                download(queue.commands, queue.planes.at(index), work.output, plane, areas_of(plan, patches, false),
                         work.events);
            }
        }
        queue.commands.flush();
    }
};

Executor::Executor(std::shared_ptr<Device> device, Plan plan) : device_(std::move(device)), plan_(std::move(plan)) {
    for (int plane = 0; plane < max_planes; ++plane) {
        if (!plan_.constant.at(plane).empty()) {
            const Size bytes = plan_.output.pixels->plane_bytes(plane, plan_.output.size);
            fill_plane(constants_.at(plane).emplace(device_->pool().plane(bytes)), bytes, plan_.constant.at(plane));
        }
    }
    provide_resources();
}

Executor::~Executor() {
    // See `table_for`.
    if (resources_ && resources_->in_place && plan_.patchwork) {
        clFinish(resources_->queues[0].commands());
    }
}

bool Executor::has_failed() const {
    return !plan_.launches.empty() && (!resources_ || *resources_->failure != CL_SUCCESS);
}

void Executor::provide_resources() {
    if (has_failed()) {
        resources_.reset();
        forget();
        resources_ = with_opencl([&] { return std::make_unique<Resources>(*device_, plan_); });
    }
}

int Executor::depth() const {
    return resources_ && !resources_->in_place ? transfer_queues + 1 : 2;
}

std::optional<Plane> Executor::ready_plane(const Frame& input, int plane) const {
    const std::optional<PlaneView>& view = plan_.unchanged.at(plane);
    if (!view) {
        return constants_.at(plane);
    }
    const Plane& whole = input.planes.at(view->plane);
    return Plane{whole.row(view->y) + view->x, whole.stride * view->direction, whole.slack, whole.owner};
}

PendingFrame Executor::submit(const Frame& input) {
    Frame output{plan_.output};
    for (int plane = 0; plane < plan_.output.pixels->plane_count(); ++plane) {
        const std::optional<Plane> ready = ready_plane(input, plane);
        output.planes.at(plane) = ready ? *ready : device_->pool().plane(output.plane_bytes(plane));
    }
    return submit(input, std::move(output));
}

PendingFrame Executor::submit(const Frame& input, Frame output) {
    return start(input, std::move(output), true);
}

void Executor::update(const Frame& input, const Frame& output, std::span<const Rectangle> changes) {
    provide_resources();
    const bool is_enough = plan_.patchwork && !(resources_ && resources_->has_new_tables(plan_));
    const std::optional<std::vector<Patch>> patches = is_enough ? patches_for(*plan_.patchwork, changes) : std::nullopt;
    if (!patches || !patches->empty()) {
        start(input, output, true, patches ? &*patches : nullptr).collect();
    }
}

PendingFrame Executor::measure(const Frame& input) {
    const bool writes_planes =
        std::count(plan_.touched_to_measure.begin() + first_output_plane, plan_.touched_to_measure.end(), true) > 0;
    return writes_planes ? submit(input) : start(input, {plan_.output}, false);
}

PendingFrame Executor::start(const Frame& input, Frame output, bool makes_picture, const std::vector<Patch>* patches) {
    if (input.format != plan_.input || output.format != plan_.output) {
        throw Error("a frame of {} reached a plan for {}", describe(input.format), describe(plan_.input));
    }
    provide_resources();
    output.time = input.time;
    output.duration = input.duration;
    auto owned = std::make_unique<PendingFrame::Work>(PendingFrame::Work{input, std::move(output)});
    PendingFrame::Work& work = *owned;
    PendingFrame pending(std::move(owned));
    if (resources_ && (makes_picture || plan_.measuring_launches > 0)) {
        try {
            with_opencl([&] { resources_->enqueue(plan_, work, device_->pool(), frame_, makes_picture, patches); });
        } catch (...) {
            *resources_->failure = CL_INVALID_OPERATION;
            throw;
        }
        // Past the last number it goes on from an even one that is not 0.
        frame_ = frame_ == INT_MAX ? 2 : frame_ + 1;
    }
    for (int plane = 0; plane < max_planes && makes_picture; ++plane) {
        const std::optional<Plane> ready = ready_plane(input, plane);
        if (ready && ready->data != work.output.planes.at(plane).data) {
            for (const Rectangle& area : areas_of(plan_, patches, false)) {
                const auto [x, y, bytes] = work.output.bytes_of(plane, area);
                copy_plane(ready->from(x, y), work.output.planes.at(plane).from(x, y), bytes);
            }
        }
    }
    return pending;
}

}  // namespace vidweir
