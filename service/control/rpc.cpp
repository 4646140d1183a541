#include "service/control/rpc.hpp"

#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"
#include "service/configuration/environment.hpp"

namespace vidweir {
namespace {

enum Code : int16_t {
    not_json = -32700,
    not_a_request = -32600,
    unknown_method = -32601,
    refused = -32602,
    forbidden = -32001,
    failed = rpc_failed
};

constexpr size_t longest_batch = 100;

Json error_reply(const Json& id, Code code, const std::string& message) {
    return {{"jsonrpc", "2.0"},
            {"id", id},
            {"error", {{"code", static_cast<int>(code)}, {"message", without_secrets(message)}}}};
}

std::string line_of(const Json& message) {
    return message.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

const Method* method_of(const Json& request) {
    const bool has_name = request.is_object() && request.contains("method") && request["method"].is_string();
    const auto found =
        std::ranges::find(control_methods(), has_name ? request["method"].get<std::string>() : "", &Method::name);
    return found == control_methods().end() ? nullptr : &*found;
}

Json call(const Json& request, const Json& id, const Controlled& controlled, Caller& caller) {
    const Method* method = method_of(request);
    if (method == nullptr) {
        return error_reply(id, unknown_method,
                           fmt::format("unknown method {}; {}", shown(request["method"]),
                                       suggest(request["method"].get<std::string>(), names_of(control_methods()))));
    }
    try {
        if (caller.role == Role::watcher && method->kind != Method::Kind::look) {
            return error_reply(id, forbidden,
                               fmt::format("the view token cannot call {}; use the other token", method->name));
        }
        if (method->name == "subscribe" && !caller.stays) {
            throw UsageError("events need a connection that lasts; open a WebSocket");
        }
        // The environment holds secrets, so only the owner's ${NAME} is read from it.
        const Json written = request.value("params", Json());
        const Json given = caller.role == Role::owner ? written : escaped(written);
        const Json parameters = method->parameters.read(given.empty() ? Json::object() : given, "params");
        const Json result = method->call(
            {controlled.fleet, controlled.governor, controlled.file, controlled.shard, caller.role}, parameters);
        if (method->name == "subscribe") {
            caller.subscription = parameters.value("stream", "");
        }
        // These hold only our own words, which a password such as "blur" must not garble.
        const bool is_plain = method->name.starts_with("filters.");
        return {{"jsonrpc", "2.0"}, {"id", id}, {"result", is_plain ? result : without_secrets(result)}};
    } catch (const UsageError& mistake) {
        return error_reply(id, refused, mistake.what());
    } catch (const std::exception& failure) {
        return error_reply(id, failed, failure.what());
    }
}

/// Null for a notification.
Json reply_to(const Json& request, const Controlled& controlled, Caller& caller) {
    const Json id = request.is_object() ? request.value("id", Json()) : Json();
    if (!request.is_object() || request.value("jsonrpc", Json()) != "2.0" ||
        !request.value("method", Json()).is_string() || id.is_structured()) {
        return error_reply(id.is_structured() ? Json() : id, not_a_request,
                           R"(a request is an object such as {"jsonrpc":"2.0","id":1,"method":"streams.list"})");
    }
    const Json reply = call(request, id, controlled, caller);
    return request.contains("id") ? reply : Json();
}

}  // namespace

RpcMessage::RpcMessage(std::string_view text) {
    try {
        message_ = parse_json(text);
    } catch (const UsageError& mistake) {
        fault_ = error_reply({}, not_json, mistake.what());
    }
    if (message_.is_array() && (message_.empty() || message_.size() > longest_batch)) {
        fault_ = error_reply({}, not_a_request, fmt::format("a batch holds from 1 to {} requests", longest_batch));
    }
}

bool RpcMessage::has_change() const {
    const auto is_change = [](const Json& request) {
        return method_of(request) != nullptr && method_of(request)->kind == Method::Kind::change;
    };
    return fault_.is_null() && (message_.is_array() ? std::ranges::any_of(message_, is_change) : is_change(message_));
}

std::string RpcMessage::answer(const Controlled& controlled, Caller& caller) const {
    Json reply = fault_;
    if (fault_.is_null() && !message_.is_array()) {
        reply = reply_to(message_, controlled, caller);
    } else if (fault_.is_null()) {
        for (const Json& request : message_) {
            if (Json own = reply_to(request, controlled, caller); !own.is_null()) {
                reply.push_back(std::move(own));
            }
        }
    }
    return reply.is_null() ? "" : line_of(reply);
}

std::string oversize_reply() {
    return line_of(error_reply({}, not_a_request, "the request is over 1 MiB; send less at a time"));
}

std::string crowded_reply(size_t most_clients) {
    return line_of(error_reply(
        {}, failed, fmt::format("{} clients are connected, which is the most; close one first", most_clients)));
}

std::string event_line(const Json& event) {
    return line_of({{"jsonrpc", "2.0"}, {"method", "event"}, {"params", without_secrets(event)}});
}

}  // namespace vidweir
