#pragma once

#include <filesystem>

#include "service/configuration/section.hpp"
#include "service/configuration/shard.hpp"
#include "service/control/fleet.hpp"

namespace vidweir {

/// Each may do all that the one before may. The first two come over HTTP, and the owner through the control socket.
enum class Role : uint8_t { watcher, steerer, owner };

/// What the control methods work on.
struct Controlled {
    Fleet& fleet;
    const Governor& governor;
    /// The configuration's file, if it has one.
    std::optional<std::filesystem::path> file;
    Shard shard{};
    /// For whom.
    Role role = Role::owner;
};

struct Caller {
    Role role = Role::watcher;
    /// Whether its connection lasts, so that events can reach it.
    bool stays = true;
    /// The stream that it has asked to hear about; empty for all.
    std::optional<std::string> subscription{};
};

struct Method {
    std::string name;
    Section parameters;
    /// A watcher can only look. Changes take turns on a thread of their own, since they may compile.
    enum class Kind : uint8_t { look, inspect, change } kind = Kind::change;
    /// Given checked parameters. Throws a UsageError to refuse.
    std::function<Json(const Controlled&, const Json&)> call;
};

const std::vector<Method>& control_methods();

/// Reads the file again and applies it.
Json reload(const Controlled& controlled);

}  // namespace vidweir
