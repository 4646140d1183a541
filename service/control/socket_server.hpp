#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>

#include "service/control/switchboard.hpp"

namespace vidweir {

/// The control socket: one message a line, each client's answered in order. All of it runs on the context's thread.
class SocketServer {
public:
    /// Replaces a stale socket file, and throws if a live one or anything else is there.
    SocketServer(boost::asio::io_context& context, std::string path, Switchboard& switchboard);
    ~SocketServer();
    SocketServer(const SocketServer&) = delete;
    SocketServer& operator=(const SocketServer&) = delete;

private:
    std::string path_;
    boost::asio::local::stream_protocol::acceptor acceptor_;
    boost::asio::steady_timer pause_;
    std::list<std::weak_ptr<Conversation>> clients_;
};

/// Throws a UsageError if the path is too long for a socket.
boost::asio::local::stream_protocol::endpoint socket_endpoint(const std::string& path);

}  // namespace vidweir
