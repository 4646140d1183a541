#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <string>
#include <thread>

namespace vidweir {

/// A named thread whose failure reaches its owner.
class Worker {
public:
    Worker(const std::string& name, std::function<void()> work);
    /// The work must have been told to stop.
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// Whether the work is done, after waiting for that at most so long.
    [[nodiscard]] bool wait_for(std::chrono::milliseconds time) const;
    /// Makes a blocked system call return, such as a read from a silent pipe, so that the work sees it should stop.
    void nudge();
    /// Waits, and throws what the work threw.
    void finish() const { outcome_.get(); }

private:
    std::shared_future<void> outcome_;
    std::thread thread_;
};

}  // namespace vidweir
