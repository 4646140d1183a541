#include "service/signals.hpp"

#include <atomic>
#include <csignal>
#include <map>

namespace vidweir {
namespace {

std::atomic<bool>& asked() {
    static constinit std::atomic<bool> flag = false;
    return flag;
}

bool is_ignored(int number) {
    struct sigaction action{};
    return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void catch_stop_signals() {
    static const bool under_nohup = is_ignored(SIGHUP);
    const sighandler_t ask = [](int) { asked() = true; };
    const std::map<int, sighandler_t> handlers{
        {SIGINT, ask}, {SIGTERM, ask}, {SIGHUP, under_nohup ? SIG_IGN : ask}, {SIGPIPE, SIG_IGN}, {SIGXFSZ, SIG_IGN}};
    for (const auto& [number, handler] : handlers) {
        // Without SA_RESTART, so that a blocked read or open returns.
        struct sigaction action{};
        action.sa_handler = handler;
        sigaction(number, &action, nullptr);
    }
}

bool stop_was_asked() {
    return asked();
}

}  // namespace vidweir
