#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <optional>
#include <string>

namespace vidweir {

/// What is needed of an HTTP request's header.
struct Request {
    std::string method;
    /// The path and the query.
    std::string target;
    std::optional<std::string> host{};
    std::optional<std::string> origin{};
    std::string authorization{};
    /// Those that a WebSocket offers.
    std::string protocols{};

    [[nodiscard]] std::string path() const { return target.substr(0, target.find('?')); }
};

struct Response {
    int status = 200;
    std::string body{};
    std::string type = "text/plain; charset=utf-8";
    std::vector<std::pair<std::string, std::string>> fields{};
};

/// An open connection. The server counts those whose `seat` is still held.
struct Line {
    boost::asio::ip::tcp::socket socket;
    std::shared_ptr<void> seat;
};

}  // namespace vidweir
