#pragma once

#include "service/control/methods.hpp"

namespace vidweir {

/// The error code for a request that was sound but could not be carried out.
constexpr int rpc_failed = -32000;
constexpr size_t max_request_bytes = size_t{1} << 20U;

/// One JSON-RPC 2.0 message, a request or a batch of them, whatever carried it.
class RpcMessage {
public:
    /// Never throws: what is wrong with the text becomes the reply.
    explicit RpcMessage(std::string_view text);

    /// Whether it must wait its turn among the changes.
    [[nodiscard]] bool has_change() const;
    /// Returns the reply, which is empty if none is owed.
    std::string answer(const Controlled& controlled, Caller& caller) const;

private:
    Json message_;
    Json fault_;
};

std::string oversize_reply();
std::string crowded_reply(size_t most_clients);
std::string event_line(const Json& event);

}  // namespace vidweir
