#include "pipeline/compute/pending_frame.hpp"

#include <cmath>
#include <thread>

#include "pipeline/compute/frame_work.hpp"

namespace vidweir {

Json to_json(const Finding& finding, int64_t frame, double seconds) {
    return {{"frame", frame},
            {"time", std::round(seconds * 1e6) / 1e6},
            {"filter", finding.filter},
            {"result", finding.result}};
}

cl_int PendingFrame::Work::wait() {
    cl_int status = CL_COMPLETE;
    if (done() == nullptr) {
        // Whatever was enqueued before a failure may still be using the frames.
        return queue() == nullptr ? status : clFinish(queue());
    }
    if (!polls) {
        return clWaitForEvents(1, &done());
    }
    while (clGetEventInfo(done(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr) == CL_SUCCESS) {
        if (status <= CL_COMPLETE) {
            return status;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    return CL_INVALID_EVENT;
}

PendingFrame::PendingFrame(std::unique_ptr<Work> work) : work_(std::move(work)) {}

PendingFrame::PendingFrame(const Frame& frame) : work_(std::make_unique<Work>(Work{{}, frame})) {}

PendingFrame::PendingFrame(PendingFrame&& other) noexcept = default;

PendingFrame& PendingFrame::operator=(PendingFrame&& other) noexcept {
    work_.swap(other.work_);
    return *this;
}

PendingFrame::~PendingFrame() {
    if (work_) {
        work_->wait();
    }
}

Frame PendingFrame::collect() {
    std::vector<Finding> ignored;
    return collect(ignored);
}

Frame PendingFrame::collect(std::vector<Finding>& findings) {
    const std::unique_ptr<Work> work = std::move(work_);
    if (const cl_int status = work->wait(); status != CL_SUCCESS) {
        with_opencl([&] { throw cl::Error(status, "a frame's work"); });
    }
    for (const auto& [filter, memory, count] : work->reports) {
        findings.push_back({filter.id, filter.type->report({std::bit_cast<const float*>(memory.data), count})});
    }
    return std::move(work->output);
}

}  // namespace vidweir
