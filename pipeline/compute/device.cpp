#include "pipeline/compute/device.hpp"

#include <sched.h>
#include <sys/sysinfo.h>

#include <cstdlib>
#include <cstring>

#include "pipeline/compute/cache_folder.hpp"
#include "pipeline/compute/driver.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {
namespace {

constexpr std::array thread_counts{"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};

/// PoCL pins the threads that it starts while this lives. A caller wakes them while it still runs, and two of them
/// would else often share a core. Thread n goes to core n, so there must be as many of each, and all must be ours.
class PinnedThreads {
public:
    PinnedThreads() {
        const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
        is_on_ = usable_cores() == get_nprocs_conf() && !is_set(variable) &&
                 std::ranges::none_of(thread_counts, is_set) && setenv(variable, "1", 0) == 0;
    }
    ~PinnedThreads() {
        if (is_on_) {
            unsetenv(variable);
        }
    }
    PinnedThreads(const PinnedThreads&) = delete;
    PinnedThreads& operator=(const PinnedThreads&) = delete;

private:
    static constexpr const char* variable = "POCL_AFFINITY";
    bool is_on_;
};

const std::vector<cl::Device>& all_devices() {
    static const std::vector<cl::Device> devices = [] {
        // PoCL offers no device without a cache that it can write. Left to specialise, it compiles each kernel again
        // at its first launch, and holds up every other launch in the process meanwhile.
        setenv("POCL_CACHE_DIR", (cache_folder() / "pocl").c_str(), 0);
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
        const PinnedThreads pinned;
        std::vector<cl::Platform> platforms;
        if (cl_uint count = 0; clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) {
            cl::Platform::get(&platforms);
        }
        std::vector<cl::Device> found;
        for (const cl::Platform& platform : platforms) {
            // One broken driver must not hide the others.
            if (cl_uint count = 0; clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS) {
                std::vector<cl::Device> own;
                platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
                found.append_range(own);
            }
        }
        return found;
    }();
    return devices;
}

DeviceDescription describe(const cl::Device& device, int index) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    const char* other = (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : "other";
    return {index,
            device.getInfo<CL_DEVICE_NAME>(),
            (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : other,
            cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
            device.getInfo<CL_DRIVER_VERSION>(),
            static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
            device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
            device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()};
}

/// Drivers transfer a mapped buffer of this kind directly, about four times as fast as ordinary memory.
FramePool::Allocator pinned_allocator(const cl::Context& context, const cl::Device& device) {
    return [context, queue = cl::CommandQueue(context, device)](size_t bytes) {
        return with_opencl([&] {
            const cl::Buffer buffer(context, CL_MEM_ALLOC_HOST_PTR, bytes);
            void* memory = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
            return std::shared_ptr<uint8_t>(static_cast<uint8_t*>(memory), [queue, buffer](uint8_t* mapped) {
                clEnqueueUnmapMemObject(queue(), buffer(), mapped, 0, nullptr, nullptr);
                clFlush(queue());
            });
        });
    };
}

}  // namespace

int usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void let_launches_overlap() {
    const std::string threads = std::to_string(2 * usable_cores() + 4);
    for (const char* name : thread_counts) {
        setenv(name, threads.c_str(), 0);
    }
}

std::vector<DeviceDescription> list_devices() {
    return with_opencl([] {
        std::vector<DeviceDescription> devices;
        for (const cl::Device& device : all_devices()) {
            devices.push_back(describe(device, count_of(devices)));
        }
        if (devices.empty()) {
            throw Error("no OpenCL device was found; install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU");
        }
        return devices;
    });
}

DeviceDescription choose_device(const std::vector<DeviceDescription>& devices, const std::string& choice) {
    if (choice == "auto") {
        return std::ranges::min(devices, {},
                                [](const auto& it) { return std::pair{it.type != "gpu", it.type != "cpu"}; });
    }
    const bool is_type = choice == "gpu" || choice == "cpu";
    const bool is_index = choice.find_first_not_of("0123456789") == std::string::npos;
    for (const DeviceDescription& device : devices) {
        const bool by_name = !is_type && !is_index && strcasestr(device.name.c_str(), choice.c_str()) != nullptr;
        if (by_name || choice == device.type || choice == std::to_string(device.index)) {
            return device;
        }
    }
    if (is_type) {
        throw Error("there is no OpenCL {} device; install its driver, or use --device auto", choice);
    }
    throw UsageError("there is no device {}; {}", shown(choice),
                     suggest(choice, {"auto", "gpu", "cpu"}, "'vidweir devices' lists them"));
}

Device::Device(const std::string& choice) : description_(choose_device(list_devices(), choice)) {
    with_opencl([&] {
        driver_ = std::make_unique<Driver>(all_devices().at(description_.index));
        if (description_.type != "cpu") {
            pool_ = FramePool(pinned_allocator(driver_->context, driver_->device));
        }
    });
}

Device::~Device() = default;

bool Device::works_in_place() const {
    // The strips schedule leans on PoCL's compiler and threads; other CPU drivers vectorise the grid by themselves.
    return description_.type == "cpu" && description_.platform == "Portable Computing Language";
}

Target Device::target() const {
    // A result shares the cache with its input and with the result before it.
    constexpr uint64_t least_cached = 10U << 20U;
    return {.schedule = works_in_place() ? Schedule::strips : Schedule::grid,
            .workers = std::min(description_.compute_units, usable_cores()),
            .cached_bytes = std::max(least_cached, description_.cache_bytes / 3)};
}

std::string describe(const Device& device) {
    return fmt::format("{} ({})", device.description().name, device.description().type == "gpu" ? "GPU" : "CPU");
}

void Device::compile(const std::string& source) const {
    with_opencl([&] { driver_->programs.get(source); });
}

void Device::compile_elsewhere(std::function<void(const std::string&)> helper) const {
    driver_->programs.set_helper(std::move(helper));
}

}  // namespace vidweir
