#include "pipeline/live/device_keeper.hpp"

#include <spdlog/spdlog.h>

#include "pipeline/compute/checked_device.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {

DeviceKeeper::DeviceKeeper(std::function<std::shared_ptr<Device>()> open) : open_(std::move(open)), device_(open_()) {}

std::shared_ptr<Device> DeviceKeeper::device() const {
    const std::scoped_lock lock(mutex_);
    return device_;
}

std::string DeviceKeeper::fault() const {
    const std::scoped_lock lock(mutex_);
    return fault_;
}

void DeviceKeeper::examine() {
    // One answer does for all the streams that ask at about the same time.
    if (const std::scoped_lock examining(examining_); Clock::now() >= next_examination_) {
        std::shared_ptr<Device> sound = device();
        std::string fault;
        try {
            if (!works(sound)) {
                sound = open_();
                spdlog::warn("{} stopped working, and was opened afresh", describe(*sound));
            }
        } catch (const std::exception& failure) {
            fault = fmt::format("the device is lost, and is tried again until it is back: {}", failure.what());
        }
        next_examination_ = later(Clock::now(), 0.5);
        const std::scoped_lock lock(mutex_);
        device_.swap(sound);
        fault_ = fault;
    }
    if (const std::string reason = fault(); !reason.empty()) {
        throw DeviceError("{}", reason);
    }
}

}  // namespace vidweir
