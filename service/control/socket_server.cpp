#include "service/control/socket_server.hpp"

#include <sys/stat.h>

#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;
using Protocol = asio::local::stream_protocol;
using Failure = boost::system::error_code;

constexpr size_t most_clients = 256;
constexpr size_t most_unsent_bytes = size_t{256} << 10U;

void clear_the_way(asio::io_context& context, const std::string& path) {
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(path, ignored);
    if (!fs::exists(status)) {
        return;
    }
    if (!fs::is_socket(status)) {
        throw Error("'{}' exists and is no socket; choose another path for the control socket", path);
    }
    Protocol::socket probe(context);
    Failure failure;
    probe.connect(socket_endpoint(path), failure);
    if (failure != asio::error::connection_refused) {
        throw Error("'{}' is in use by another process; stop that, or choose another path for the control socket",
                    path);
    }
    fs::remove(path, ignored);
}

}  // namespace

Protocol::endpoint socket_endpoint(const std::string& path) {
    constexpr size_t longest = sizeof(sockaddr_un::sun_path) - 1;
    if (path.empty() || path.size() > longest || path.find('\0') != std::string::npos) {
        throw UsageError("control.socket: a socket's path has from 1 to {} bytes; choose a shorter one", longest);
    }
    return {path};
}

/// It lives while a read, a write or an answer is under way.
class SocketServer::Client : public std::enable_shared_from_this<Client> {
public:
    Client(Protocol::socket socket, const Handler& handler) : socket_(std::move(socket)), handler_(handler) {}

    void read() {
        // One that does not read its replies is not read from, so it costs no more than a buffer.
        is_paused_ = unsent_.size() > most_unsent_bytes;
        if (!is_paused_) {
            asio::async_read_until(
                socket_, asio::dynamic_buffer(input_, max_request_bytes + 2), '\n',
                [self = shared_from_this()](Failure failure, size_t length) { self->take(failure, length); });
        }
    }

    void notify(Json event) {
        if (!subscription_.is_active || (!subscription_.stream.empty() && event["stream"] != subscription_.stream)) {
            return;
        }
        if (unsent_.size() > most_unsent_bytes) {
            ++events_lost_;
            return;
        }
        if (events_lost_ > 0) {
            event["events_lost"] = std::exchange(events_lost_, 0);
        }
        send(event_line(event));
    }

    void send(const std::string& text) {
        unsent_ += text;
        if (sending_.empty() && !unsent_.empty()) {
            sending_.swap(unsent_);
            asio::async_write(socket_, asio::buffer(sending_),
                              [self = shared_from_this()](Failure failure, size_t) { self->sent(failure); });
        }
    }

private:
    void take(Failure failure, size_t length) {
        if (failure == asio::error::not_found) {
            // The rest of the line is passed over as it comes.
            send(std::exchange(is_skipping_, true) ? "" : oversize_reply());
            input_.clear();
            return read();
        }
        // The last line may lack its break.
        const bool is_last = failure == asio::error::eof;
        if (failure && !is_last) {
            return;
        }
        const std::string line = input_.substr(0, is_last ? input_.size() : length);
        input_.erase(0, line.size());
        const auto go_on = [self = shared_from_this(), is_last] { is_last ? self->linger() : self->read(); };
        if (std::exchange(is_skipping_, false) || line.find_first_not_of(" \t\r\n") == std::string::npos) {
            return go_on();
        }
        handler_(line, subscription_, [this, go_on](const std::string& text, Subscription subscription) {
            subscription_ = std::move(subscription);
            send(text);
            go_on();
        });
    }

    /// A subscriber that has said all it will may still be listening.
    void linger() {
        if (subscription_.is_active) {
            socket_.async_wait(Protocol::socket::wait_error, [self = shared_from_this()](Failure) {});
        }
    }

    void sent(Failure failure) {
        sending_.clear();
        if (failure) {
            socket_.close(failure);
            return;
        }
        send({});
        if (is_paused_) {
            read();
        }
    }

    Protocol::socket socket_;
    const Handler& handler_;
    Subscription subscription_;
    std::string input_;
    std::string unsent_;
    std::string sending_;
    int64_t events_lost_ = 0;
    bool is_paused_ = false;
    bool is_skipping_ = false;
};

SocketServer::SocketServer(asio::io_context& context, std::string path, Handler handler)
    : path_(std::move(path)), handler_(std::move(handler)), acceptor_(context, Protocol()), pause_(context) {
    const Protocol::endpoint endpoint = socket_endpoint(path_);
    clear_the_way(context, path_);
    // The file takes this mode as it is made, so there is no moment in which others could connect.
    fchmod(acceptor_.native_handle(), S_IRUSR | S_IWUSR);
    Failure failure;
    if (acceptor_.bind(endpoint, failure)) {
        throw Error("cannot make the control socket '{}': {}; choose another path", path_, failure.message());
    }
    acceptor_.listen();
    accept();
}

SocketServer::~SocketServer() {
    std::error_code ignored;
    fs::remove(path_, ignored);
}

void SocketServer::accept() {
    acceptor_.async_accept([this](Failure failure, Protocol::socket socket) {
        if (failure) {
            // Out of descriptors, most likely, which trying again at once would not mend.
            pause_.expires_after(std::chrono::milliseconds(100));
            return pause_.async_wait([this](Failure) { accept(); });
        }
        clients_.remove_if([](const auto& client) { return client.expired(); });
        if (clients_.size() < most_clients) {
            const auto client = std::make_shared<Client>(std::move(socket), handler_);
            clients_.push_back(client);
            client->read();
        }
        accept();
    });
}

void SocketServer::publish(const Json& event) {
    for (const auto& known : clients_) {
        if (const auto client = known.lock()) {
            client->notify(event);
        }
    }
}

}  // namespace vidweir
