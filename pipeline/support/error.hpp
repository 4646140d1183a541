#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace vidweir {

/// The job failed. The message is one line: the cause, then the mend.
class Error : public std::runtime_error {
public:
    template <class... Arguments>
    explicit Error(fmt::format_string<Arguments...> pattern, Arguments&&... arguments)
        : std::runtime_error(fmt::format(pattern, std::forward<Arguments>(arguments)...)) {}
};

/// The request itself is wrong, so trying it again cannot help.
class UsageError : public Error {
public:
    using Error::Error;
};

/// The OpenCL device or its driver failed, which may pass.
class DeviceError : public Error {
public:
    using Error::Error;
};

/// Runs `action`, and puts `place` before the message of a UsageError that it throws.
template <class Action>
decltype(auto) at_place(std::string_view place, const Action& action) {
    try {
        return action();
    } catch (const UsageError& mistake) {
        throw UsageError("{}: {}", place, mistake.what());
    }
}

}  // namespace vidweir
