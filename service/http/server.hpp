#pragma once

#include <boost/asio/steady_timer.hpp>

#include "service/control/switchboard.hpp"
#include "service/http/site.hpp"

namespace vidweir {

/// HTTP/1.1, with limits and deadlines. All of it runs on the context's thread.
class HttpServer {
public:
    /// Throws if the address cannot be had.
    HttpServer(boost::asio::io_context& context, const HttpSettings& settings, Switchboard& switchboard,
               const Controlled& controlled);

    /// Of the console, with the port that was really taken.
    [[nodiscard]] std::string url() const;

private:
    class Connection;

    void take(boost::asio::ip::tcp::socket socket);

    Switchboard& switchboard_;
    Site site_;
    boost::asio::ip::tcp::acceptor acceptor_;
    boost::asio::steady_timer pause_;
    std::shared_ptr<void> seat_ = std::make_shared<char>();
    /// Oldest first.
    std::list<std::weak_ptr<Connection>> connections_;
};

}  // namespace vidweir
