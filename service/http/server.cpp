#include "service/http/server.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <sstream>

#include "pipeline/support/error.hpp"
#include "service/control/accepting.hpp"
#include "service/http/pictures.hpp"
#include "service/http/websocket.hpp"

namespace vidweir {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using Failure = boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr int most_connections = 512;
constexpr uint32_t most_header_bytes = 16U << 10U;
constexpr auto time_to_ask = 10s;
constexpr auto time_to_listen = 30s;

Request request_of(const http::request_header<>& header) {
    const auto field = [&](http::field name) {
        return header.count(name) > 0 ? std::optional(std::string(header[name])) : std::nullopt;
    };
    return {std::string(header.method_string()),
            std::string(header.target()),
            field(http::field::host),
            field(http::field::origin),
            field(http::field::authorization).value_or(""),
            field(http::field::sec_websocket_protocol).value_or("")};
}

/// Without a length, the body lasts as long as the connection.
std::string head_of(const Response& response, std::optional<size_t> length, bool keeps_alive) {
    http::response<http::empty_body> head(static_cast<http::status>(response.status), 11);
    head.set(http::field::content_type, response.type);
    head.set(http::field::cache_control, "no-store");
    head.set("X-Content-Type-Options", "nosniff");
    head.set("Referrer-Policy", "no-referrer");
    for (const auto& [name, value] : response.fields) {
        head.set(name, value);
    }
    if (length && response.status != 204) {
        head.content_length(*length);
    }
    head.keep_alive(keeps_alive);
    std::ostringstream text;
    text << head.base();
    return std::move(text).str();
}

}  // namespace

/// Answers requests in turn, until one takes the line for itself. It lives while something is under way.
class HttpServer::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Line line, HttpServer& server)
        : line_(std::move(line)), server_(server), deadline_(line_.socket.get_executor()) {}

    void read_header() {
        is_idle_ = true;
        parser_.emplace();
        parser_->header_limit(most_header_bytes);
        parser_->body_limit(max_request_bytes);
        allow(time_to_ask);
        http::async_read_header(line_.socket, input_, *parser_, after_reading(&Connection::route));
    }

    /// Closes it if it is owed nothing.
    bool make_way() {
        if (is_idle_) {
            close();
        }
        return std::exchange(is_idle_, false);
    }

    void turn_away() {
        parser_.emplace();
        respond({503, "There are too many connections.\n"}, false);
    }

private:
    using Next = std::function<void(Connection&)>;

    void close() {
        Failure ignored;
        line_.socket.close(ignored);
        line_.seat.reset();
    }

    void allow(std::chrono::seconds time) {
        deadline_.expires_after(time);
        deadline_.async_wait([weak = weak_from_this()](Failure cancelled) {
            if (const auto self = weak.lock(); self && !cancelled) {
                self->close();
            }
        });
    }

    std::function<void(Failure, size_t)> after_reading(Next next) {
        return [this, self = shared_from_this(), next = std::move(next)](Failure failure, size_t) {
            is_idle_ = false;
            deadline_.cancel();
            if (!failure) {
                next(*this);
            } else if (failure == http::error::header_limit || failure == http::error::body_limit) {
                respond(
                    {failure == http::error::body_limit ? 413 : 431, "A header can have 16 KiB, and a body 1 MiB.\n"},
                    false);
            } else if (failure != http::error::end_of_stream && line_.socket.is_open()) {
                respond({400, "That is not HTTP/1.1.\n"}, false);
            }
        };
    }

    void write(std::string text, Next next) {
        output_ = std::move(text);
        allow(time_to_listen);
        asio::async_write(line_.socket, asio::buffer(output_),
                          [this, self = shared_from_this(), next = std::move(next)](Failure failure, size_t) {
                              deadline_.cancel();
                              std::string().swap(output_);
                              if (!failure) {
                                  next(*this);
                              }
                          });
    }

    [[nodiscard]] bool wants_head_only() const { return parser_->get().method() == http::verb::head; }

    void respond(const Response& response, bool may_go_on = true) {
        const bool goes_on = may_go_on && parser_->is_done() && parser_->keep_alive();
        write(head_of(response, response.body.size(), goes_on) + (wants_head_only() ? "" : response.body),
              goes_on ? &Connection::read_header : &Connection::say_goodbye);
    }

    /// Closing on unread bytes would reset the connection, and the client might lose the response.
    void say_goodbye() {
        Failure ignored;
        line_.socket.shutdown(Tcp::socket::shutdown_send, ignored);
        is_idle_ = true;
        allow(1s);
        discard_input();
    }

    void discard_input() {
        input_.clear();
        line_.socket.async_read_some(input_.prepare(most_header_bytes),
                                     [self = shared_from_this()](Failure failure, size_t) {
                                         if (!failure) {
                                             self->discard_input();
                                         }
                                     });
    }

    void route() {
        const Request request = request_of(parser_->get());
        std::visit([&](const auto& verdict) { serve(verdict, request); }, server_.site_.route(request));
    }

    void serve(const Response& response, const Request& /*request*/) { respond(response); }

    void serve(const ForControl& control, const Request& request) {
        if (boost::beast::websocket::is_upgrade(parser_->get())) {
            return converse_by_websocket(std::move(line_), parser_->get(), server_.switchboard_, control.role,
                                         server_.site_.pass_for(request));
        }
        if (request.method != "POST") {
            return respond({426, "Send a request by POST, or open a WebSocket.\n"});
        }
        const bool is_waiting = boost::beast::iequals(parser_->get()[http::field::expect], "100-continue");
        write(is_waiting ? "HTTP/1.1 100 Continue\r\n\r\n" : "",
              [role = control.role](Connection& self) { self.read_body(role); });
    }

    void read_body(Role role) {
        allow(time_to_ask);
        http::async_read(line_.socket, input_, *parser_, after_reading([this, role](Connection&) {
                             server_.switchboard_.answer(
                                 parser_->get().body(), {role, false},
                                 [self = shared_from_this()](std::string text, const Caller&) {
                                     const int status = text.empty() ? 204 : 200;
                                     self->respond({status, std::move(text), "application/json"});
                                 });
                         }));
    }

    void serve(const ForPicture& wanted, const Request& request) {
        if (wanted.form == ForPicture::Form::still) {
            return await_still(line_.socket.get_executor(), *wanted.stream,
                               [self = shared_from_this()](const Response& response) { self->respond(response); });
        }
        // The last field tells nginx not to hold pictures back.
        write(head_of({200, "", type_of(wanted.form), {{"X-Accel-Buffering", "no"}}}, std::nullopt, false),
              [this, wanted, pass = server_.site_.pass_for(request)](Connection&) {
                  wants_head_only() ? say_goodbye() : send_video(std::move(line_), wanted, pass);
              });
    }

    Line line_;
    HttpServer& server_;
    asio::steady_timer deadline_;
    boost::beast::flat_buffer input_{size_t{4} * most_header_bytes};
    std::optional<http::request_parser<http::string_body>> parser_;
    std::string output_;
    bool is_idle_ = false;
};

HttpServer::HttpServer(asio::io_context& context, const HttpSettings& settings, Switchboard& switchboard,
                       const Controlled& controlled)
    : switchboard_(switchboard), site_(controlled), acceptor_(context), pause_(context) {
    try {
        acceptor_ = {context, {asio::ip::make_address(settings.address), settings.port}};
    } catch (const boost::system::system_error& failure) {
        throw Error("cannot listen on {}: {}; choose another address or port", settings.listen,
                    failure.code().message());
    }
    keep_accepting(acceptor_, pause_, [this](Tcp::socket socket) { take(std::move(socket)); });
}

std::string HttpServer::url() const {
    std::ostringstream text;
    text << "http://" << acceptor_.local_endpoint() << "/";
    return std::move(text).str();
}

void HttpServer::take(Tcp::socket socket) {
    connections_.remove_if([](const auto& known) { return known.expired(); });
    // Connections that ask for nothing must not keep out those that do.
    const bool has_room = seat_.use_count() <= most_connections ||
                          std::ranges::any_of(connections_, [](const auto& known) { return known.lock()->make_way(); });
    Failure ignored;
    socket.set_option(Tcp::no_delay(true), ignored);
    const auto connection = std::make_shared<Connection>(Line{std::move(socket), seat_}, *this);
    connections_.push_back(connection);
    has_room ? connection->read_header() : connection->turn_away();
}

}  // namespace vidweir
