#pragma once

#include "pipeline/compute/device.hpp"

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

/// Runs one plan on a device. One thread submits; any thread may collect, also after the executor is gone.
class Executor {
public:
    /// Compiles the plan's program unless it is cached. A plan for the grid runs as on a GPU, whatever the device.
    Executor(std::shared_ptr<Device> device, Plan plan);
    ~Executor();
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;

    [[nodiscard]] const Plan& plan() const { return plan_; }
    /// How many frames should be pending at once to keep the device busy.
    [[nodiscard]] int depth() const;

    /// Has the next frame count as the first: nothing that filters remember is used for it.
    void forget() { frame_ = 0; }

    /// The result comes from the device's pool, and shares the planes that the plan leaves unchanged with `input`.
    PendingFrame submit(const Frame& input);
    /// The result is written to `output`, and only to the bytes of its rows.
    PendingFrame submit(const Frame& input, Frame output);
    /// Does only what the findings need. The result has no pixels.
    PendingFrame measure(const Frame& input);

private:
    struct Resources;

    PendingFrame start(const Frame& input, Frame output, bool makes_picture);

    std::shared_ptr<Device> device_;
    Plan plan_;
    std::unique_ptr<Resources> resources_;
    int frame_ = 0;
};

}  // namespace vidweir
