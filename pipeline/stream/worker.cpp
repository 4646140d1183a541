#include "pipeline/stream/worker.hpp"

#include <pthread.h>

#include <csignal>

namespace vidweir {

Worker::Worker(const std::string& name, std::function<void()> work) {
    std::packaged_task<void()> task(std::move(work));
    outcome_ = task.get_future();
    thread_ = std::thread(std::move(task));
    constexpr size_t longest_name = 15;
    pthread_setname_np(thread_.native_handle(), name.substr(0, longest_name).c_str());
}

Worker::~Worker() {
    while (!wait_for(std::chrono::milliseconds(20))) {
        nudge();
    }
    thread_.join();
}

bool Worker::wait_for(std::chrono::milliseconds time) const {
    return outcome_.wait_for(time) == std::future_status::ready;
}

void Worker::nudge() {
    // A handler that does nothing, and does not ask for calls to be restarted.
    struct sigaction action{};
    action.sa_handler = [](int) {};
    sigaction(SIGURG, &action, nullptr);
    pthread_kill(thread_.native_handle(), SIGURG);
}

}  // namespace vidweir
