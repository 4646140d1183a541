#pragma once

#include <atomic>
#include <mutex>

#include "pipeline/compute/device.hpp"
#include "pipeline/live/settings.hpp"
#include "pipeline/support/arithmetic.hpp"

namespace vidweir {

/// The device that a service's streams share. A failure can leave an OpenCL context useless, so one that no longer
/// works is replaced. Safe across threads.
class DeviceKeeper {
public:
    /// `open` gives a device that works, or throws.
    explicit DeviceKeeper(std::function<std::shared_ptr<Device>()> open);

    [[nodiscard]] std::shared_ptr<Device> device() const;

    /// Each stream's fair share of the cores. Codecs take it as they open: past it, threads only wait for each other.
    [[nodiscard]] int threads() const { return threads_; }
    void share_among(size_t streams) { threads_ = divide_up(usable_cores(), std::max(1, static_cast<int>(streams))); }

    /// Why there is none that works, if that is so.
    [[nodiscard]] std::string fault() const;

    /// To be called after a failure. Throws if the device does not work and cannot be opened afresh.
    void examine();

private:
    std::function<std::shared_ptr<Device>()> open_;
    std::atomic<int> threads_ = 0;
    std::mutex examining_;
    Clock::time_point next_examination_;

    mutable std::mutex mutex_;
    std::shared_ptr<Device> device_;
    std::string fault_;
};

}  // namespace vidweir
