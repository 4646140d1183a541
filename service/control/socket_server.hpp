#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>

#include "service/control/rpc.hpp"

namespace vidweir {

/// The control socket: one message a line, each client's answered in order. All of it runs on the context's thread.
class SocketServer {
public:
    using Reply = std::function<void(std::string text, Subscription subscription)>;
    /// Must call `reply` once, on the context's thread.
    using Handler = std::function<void(std::string_view message, Subscription subscription, Reply reply)>;

    /// Replaces a stale socket file, and throws if a live one or anything else is there.
    SocketServer(boost::asio::io_context& context, std::string path, Handler handler);
    ~SocketServer();
    SocketServer(const SocketServer&) = delete;
    SocketServer& operator=(const SocketServer&) = delete;

    /// A subscriber that is behind loses events, and is told how many with the next that it gets.
    void publish(const Json& event);

private:
    class Client;

    void accept();

    std::string path_;
    Handler handler_;
    boost::asio::local::stream_protocol::acceptor acceptor_;
    boost::asio::steady_timer pause_;
    std::list<std::weak_ptr<Client>> clients_;
};

/// Throws a UsageError if the path is too long for a socket.
boost::asio::local::stream_protocol::endpoint socket_endpoint(const std::string& path);

}  // namespace vidweir
