#pragma once

#include <chrono>

#include "pipeline/media/encoding.hpp"
#include "pipeline/media/input.hpp"

namespace vidweir {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline double seconds_since(Clock::time_point time) {
    return Seconds(Clock::now() - time).count();
}

inline Clock::time_point later(Clock::time_point time, double seconds) {
    return time + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

struct CameraSettings {
    InputSettings input;
    /// Whether a file starts again at its end.
    bool loop = false;
    double timeout_seconds = 5;
    /// Whether a picture goes out only when it differs from the one before, and once a second.
    bool skip_unchanged = false;

    bool operator==(const CameraSettings&) const = default;
};

/// Where an output's packets go.
struct SinkSettings {
    std::string id;
    OutputSettings output;
    std::optional<double> segment_seconds{};
    std::optional<double> keep_hours{};
    double timeout_seconds = 5;

    bool operator==(const SinkSettings&) const = default;
};

struct LiveOutputSettings {
    SinkSettings sink;
    /// These run after the stream's.
    Chain filters{};
    /// At most so many frames a second.
    std::optional<double> fps{};

    [[nodiscard]] bool copies() const { return sink.output.copies(); }

    bool operator==(const LiveOutputSettings&) const = default;
};

struct StreamSettings {
    CameraSettings camera;
    Chain filters{};
    std::vector<LiveOutputSettings> outputs{};
    /// With too little CPU, streams with a lower number give way first.
    int priority = 0;

    bool operator==(const StreamSettings&) const = default;
};

}  // namespace vidweir
