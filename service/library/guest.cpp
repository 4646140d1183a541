#include "service/library/guest.hpp"

#include <dlfcn.h>

#include <bit>
#include <string_view>

namespace vidweir {
namespace {

locale_t plain_locale() {
    static const auto locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
}

/// Another of the host's threads may have installed a handler of its own meanwhile, which must stay.
bool is_a_drivers(const struct sigaction& action) {
    Dl_info origin{};
    if (dladdr(reinterpret_cast<void*>(action.sa_handler), &origin) == 0) {
        return false;
    }
    const std::string_view path = origin.dli_fname;
    const std::string_view file = path.substr(path.rfind('/') + 1);
    return file.starts_with("libpocl") || file.starts_with("libLLVM");
}

}  // namespace

Guest::Guest() : locale_(uselocale(plain_locale())) {
    for (int number = 1; number < NSIG; ++number) {
        sigaction(number, nullptr, &handlers_.at(number));
    }
    sigaltstack(nullptr, &signal_stack_);
}

Guest::~Guest() {
    for (int number = 1; number < NSIG; ++number) {
        // If the one that we found is a driver's too, the call that let it in takes it out.
        if (struct sigaction now{};
            sigaction(number, nullptr, &now) == 0 && is_a_drivers(now) && !is_a_drivers(handlers_.at(number))) {
            sigaction(number, &handlers_.at(number), nullptr);
        }
    }
    sigaltstack(&signal_stack_, nullptr);
    uselocale(locale_);
}

SignalsHeldBack::SignalsHeldBack() {
    sigset_t sent;
    sigfillset(&sent);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
        sigdelset(&sent, fault);
    }
    pthread_sigmask(SIG_BLOCK, &sent, &before_);
}

SignalsHeldBack::~SignalsHeldBack() {
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

}  // namespace vidweir
