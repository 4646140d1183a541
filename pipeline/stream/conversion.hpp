#pragma once

#include <atomic>

#include "pipeline/media/destination.hpp"
#include "pipeline/stream/converter.hpp"

namespace vidweir {

struct Progress {
    int64_t frames = 0;
    /// From 0 to 1, if the input's length is known.
    std::optional<double> fraction{};
};

/// One input through one recipe to one output, with every frame kept. Decoding, filtering and encoding each have a
/// thread, with a queue between them that blocks when it is full.
class Conversion {
public:
    /// Checks what can be checked without a device.
    Conversion(InputSettings input, Recipe recipe, OutputSettings output);

    struct Watcher {
        /// Once the first frame is planned.
        std::function<void(const Plan&)> started = [](const Plan&) {};
        /// A few times a second, on the calling thread.
        std::function<void(const Progress&)> progressed = [](const Progress&) {};
        /// Stopping ends an endless input there, with a whole output, and fails any other.
        Interrupt should_stop = [] { return false; };
        /// For each finding, with its frame's number and time, on another thread.
        std::function<void(const Json&)> measured = [](const Json&) {};
    };

    /// Returns the number of frames written.
    int64_t run(const std::shared_ptr<Device>& device, const Watcher& watcher);

private:
    InputSettings input_;
    Recipe recipe_;
    Encoding encoding_;
    Destination destination_;
};

}  // namespace vidweir
