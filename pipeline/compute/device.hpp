#pragma once

#include <memory>

#include "pipeline/plan/plan.hpp"
#include "pipeline/video/frame_pool.hpp"

namespace vidweir {

struct DeviceDescription {
    int index = 0;
    std::string name;
    /// "gpu", "cpu" or "other".
    std::string type;
    std::string platform;
    std::string driver;
    int compute_units = 0;
    uint64_t memory_bytes = 0;
    uint64_t cache_bytes = 0;
};

int usable_cores();

/// Gives PoCL more threads than a launch uses, so that one stream's slow kernel does not make the others queue behind
/// it. To be called before anything else here.
void let_launches_overlap();

/// Throws if there are none.
std::vector<DeviceDescription> list_devices();

/// `choice` is "auto", "gpu", "cpu", an index, or part of a name. "auto" takes a GPU if there is one.
DeviceDescription choose_device(const std::vector<DeviceDescription>& devices, const std::string& choice);

/// An open OpenCL device, which any number of executors may share across threads.
class Device {
public:
    explicit Device(const std::string& choice);
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] const DeviceDescription& description() const { return description_; }
    /// How plans for it are best laid out.
    [[nodiscard]] Target target() const;
    /// Whether kernels use frames where they lie. If not, frames are copied there and back.
    [[nodiscard]] bool works_in_place() const;
    /// Memory that the device reaches fastest.
    [[nodiscard]] const FramePool& pool() const { return pool_; }

    /// Puts a program in the cache on disk.
    void compile(const std::string& source) const;
    /// Has `helper` get programs into that cache from now on. PoCL stalls every launch in a process while it compiles
    /// there, so a service leaves that to another process. If the helper fails, the program is compiled here after all.
    void compile_elsewhere(std::function<void(const std::string&)> helper) const;

    struct Driver;
    [[nodiscard]] Driver& driver() const { return *driver_; }

private:
    DeviceDescription description_;
    std::unique_ptr<Driver> driver_;
    FramePool pool_;
};

/// "NVIDIA H100 (GPU)"
std::string describe(const Device& device);

}  // namespace vidweir
