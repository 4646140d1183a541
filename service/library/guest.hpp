#pragma once

#include <array>
#include <clocale>
#include <csignal>

namespace vidweir {

/// Lives while a call may start a driver or compile, and keeps that from leaving traces in the host's process: the
/// signal handlers that PoCL and LLVM install are taken out again. The thread also reads and writes numbers as in the
/// C locale meanwhile.
class Guest {
public:
    Guest();
    ~Guest();
    Guest(const Guest&) = delete;
    Guest& operator=(const Guest&) = delete;

private:
    std::array<struct sigaction, NSIG> handlers_{};
    stack_t signal_stack_{};
    locale_t locale_;
};

/// Threads that start while it lives take none of the signals that are sent to the process.
class SignalsHeldBack {
public:
    SignalsHeldBack();
    ~SignalsHeldBack();
    SignalsHeldBack(const SignalsHeldBack&) = delete;
    SignalsHeldBack& operator=(const SignalsHeldBack&) = delete;

private:
    sigset_t before_{};
};

}  // namespace vidweir
