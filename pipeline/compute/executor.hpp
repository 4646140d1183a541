#pragma once

#include "pipeline/compute/device.hpp"
#include "pipeline/compute/pending_frame.hpp"
#include "pipeline/plan/patches.hpp"

namespace vidweir {

/// Runs one plan on a device. One thread submits; any thread may collect, also after the executor is gone. When a
/// frame fails, so do those that are under way with it, and the next starts afresh.
class Executor {
public:
    /// Compiles the plan's program unless it is cached. A plan for the grid runs as on a GPU, whatever the device.
    Executor(std::shared_ptr<Device> device, Plan plan);
    ~Executor();
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;

    [[nodiscard]] const Plan& plan() const { return plan_; }
    [[nodiscard]] const std::shared_ptr<Device>& device() const { return device_; }
    /// How many frames should be pending at once to keep the device busy.
    [[nodiscard]] int depth() const;
    /// Whether a frame has failed, and none has started since.
    [[nodiscard]] bool has_failed() const;

    /// Has the next frame count as the first: nothing that filters remember is used for it.
    void forget() { frame_ = 0; }

    /// The result comes from the device's pool, and shares the planes that get no kernel with other frames.
    PendingFrame submit(const Frame& input);
    /// The result is written to `output`, and only to the bytes of its rows.
    PendingFrame submit(const Frame& input, Frame output);
    /// The same, for an output that holds the result of a frame from which `input` differs only within `changes`.
    /// If the plan has a patchwork, little else is written. Returns when it is done.
    void update(const Frame& input, const Frame& output, std::span<const Rectangle> changes);
    /// Does only what the findings need. The result has no pixels.
    PendingFrame measure(const Frame& input);

private:
    struct Resources;

    /// At first, and again after a failure.
    void provide_resources();

    /// The pixels of an output plane that gets no kernel.
    [[nodiscard]] std::optional<Plane> ready_plane(const Frame& input, int plane) const;

    PendingFrame start(const Frame& input, Frame output, bool makes_picture,
                       const std::vector<Patch>* patches = nullptr);

    std::shared_ptr<Device> device_;
    Plan plan_;
    std::unique_ptr<Resources> resources_;
    std::array<std::optional<Plane>, max_planes> constants_;
    int frame_ = 0;
};

}  // namespace vidweir
