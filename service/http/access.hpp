#pragma once

#include "service/control/methods.hpp"
#include "service/http/exchange.hpp"

namespace vidweir {

/// Browsers cannot give a WebSocket a header, so they offer this protocol, and another with the token in hexadecimal.
constexpr std::string_view websocket_protocol = "vidweir";

/// A refusal, if the request may have been made by another site's page in the browser of someone who can reach us.
std::optional<Response> refuse_foreign(const Request& request, const HttpSettings& settings);

/// Nothing if its token is missing or wrong.
std::optional<Role> role_of(const Request& request, const HttpSettings& settings);

}  // namespace vidweir
