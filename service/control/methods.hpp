#pragma once

#include <filesystem>

#include "service/configuration/section.hpp"
#include "service/control/fleet.hpp"

namespace vidweir {

/// What the control methods work on.
struct Controlled {
    Fleet& fleet;
    const Governor& governor;
    /// The configuration's file, if it has one.
    std::optional<std::filesystem::path> file;
};

/// What a client has asked to hear about.
struct Subscription {
    bool is_active = false;
    /// All streams if it is empty.
    std::string stream{};
};

struct Method {
    std::string name;
    Section parameters;
    /// Changes take turns on a thread of their own, since they may compile. The rest are answered at once.
    bool is_change = false;
    /// Given checked parameters. Throws a UsageError to refuse.
    std::function<Json(const Controlled&, const Json&)> call;
};

const std::vector<Method>& control_methods();

/// Reads the file again and applies it.
Json reload(const Controlled& controlled);

}  // namespace vidweir
