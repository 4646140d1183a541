#include "pipeline/compute/pending_frame.hpp"

#include <cmath>
#include <thread>

#include "pipeline/compute/frame_work.hpp"

namespace vidweir {

namespace {

cl_int status_of(const cl::Event& event) {
    cl_int status = CL_INVALID_EVENT;
    clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status;
}

}  // namespace

Json to_json(const Finding& finding, int64_t frame, double seconds) {
    return {{"frame", frame},
            {"time", std::round(seconds * 1e6) / 1e6},
            {"filter", finding.filter},
            {"result", finding.result}};
}

cl_int PendingFrame::Work::wait() {
    if (!failure) {
        return CL_SUCCESS;
    }
    cl_int worst = CL_SUCCESS;
    if (*failure == CL_SUCCESS && !events.empty()) {
        while (polls && status_of(events.back()) > CL_COMPLETE) {
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
        worst = polls ? CL_SUCCESS : clWaitForEvents(1, &events.back()());
        for (const cl::Event& event : events) {
            worst = std::min(worst, status_of(event));
        }
    }
    if (worst != CL_SUCCESS) {
        *failure = worst;
    }
    if (*failure != CL_SUCCESS) {
        // Whatever else was enqueued may still be using the frames.
        clFinish(queue());
    }
    return *failure;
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
        findings.push_back({filter.id, filter.type->report({reinterpret_cast<const float*>(memory.data), count})});
    }
    return std::move(work->output);
}

}  // namespace vidweir
