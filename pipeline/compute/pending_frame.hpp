#pragma once

#include "pipeline/plan/plan.hpp"
#include "pipeline/video/frame.hpp"

namespace vidweir {

/// What a filter has measured in one frame.
struct Finding {
    std::string filter;
    Json result;
};

/// With the frame's number and time.
Json to_json(const Finding& finding, int64_t frame, double seconds);

/// A frame that the device may still be working on. Dropping it waits, since the device is using its memory.
class PendingFrame {
public:
    struct Work;
    explicit PendingFrame(std::unique_ptr<Work> work);
    /// One that is done already.
    explicit PendingFrame(const Frame& frame);
    PendingFrame(PendingFrame&& other) noexcept;
    PendingFrame& operator=(PendingFrame&& other) noexcept;
    ~PendingFrame();

    /// Waits for the frame. Throws if the device failed.
    Frame collect();
    /// Also adds what was measured in it.
    Frame collect(std::vector<Finding>& findings);

private:
    std::unique_ptr<Work> work_;
};

}  // namespace vidweir
