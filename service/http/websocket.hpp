#pragma once

#include <boost/beast/http/message.hpp>

#include "service/control/switchboard.hpp"
#include "service/http/exchange.hpp"

namespace vidweir {

/// Accepts the upgrade, and carries one JSON-RPC message in each WebSocket message while `pass` says yes.
void converse_by_websocket(Line line, const boost::beast::http::request_header<>& upgrade, Switchboard& switchboard,
                           Role role, std::function<bool()> pass);

}  // namespace vidweir
