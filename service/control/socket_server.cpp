#include "service/control/socket_server.hpp"

#include <sys/stat.h>

#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "pipeline/support/error.hpp"
#include "pipeline/support/stale_socket.hpp"
#include "service/control/accepting.hpp"

namespace vidweir {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;
using Protocol = asio::local::stream_protocol;
using Failure = boost::system::error_code;

constexpr size_t most_clients = 256;

void clear_the_way(const std::string& path) {
    if (!remove_stale_socket(path)) {
        throw Error("'{}' {} choose another path for the control socket", path,
                    fs::is_socket(path) ? "is in use by another process; stop that, or" : "exists and is no socket;");
    }
}

class Client : public Conversation {
public:
    Client(Protocol::socket socket, Switchboard& switchboard)
        : Conversation(switchboard, Role::owner), socket_(std::move(socket)) {}

private:
    void start_reading() override {
        if (!has_ended_) {
            asio::async_read_until(
                socket_, asio::dynamic_buffer(input_, max_request_bytes + 2), '\n',
                [this, self = shared_from_this()](Failure failure, size_t length) { take(failure, length); });
        } else if (caller().subscription) {
            // A subscriber that has said all it will may still be listening.
            socket_.async_wait(Protocol::socket::wait_error, [self = shared_from_this()](Failure) {});
        }
    }

    void start_writing(const std::string& text) override {
        asio::async_write(socket_, asio::buffer(text), [this, self = shared_from_this()](Failure failure, size_t) {
            failure ? static_cast<void>(socket_.close(failure)) : written();
        });
    }

    void take(Failure failure, size_t length) {
        if (failure == asio::error::not_found) {
            // The rest of the line is passed over as it comes.
            send(std::exchange(is_skipping_, true) ? "" : oversize_reply());
            input_.clear();
            return read_on();
        }
        // The last line may lack its break.
        has_ended_ = failure == asio::error::eof;
        if (failure && !has_ended_) {
            return;
        }
        const std::string line = input_.substr(0, has_ended_ ? input_.size() : length);
        input_.erase(0, line.size());
        const bool is_blank = line.find_first_not_of(" \t\r\n") == std::string::npos;
        std::exchange(is_skipping_, false) || is_blank ? read_on() : heard(line);
    }

    Protocol::socket socket_;
    std::string input_;
    bool is_skipping_ = false;
    bool has_ended_ = false;
};

}  // namespace

Protocol::endpoint socket_endpoint(const std::string& path) {
    constexpr size_t longest = sizeof(sockaddr_un::sun_path) - 1;
    if (path.empty() || path.size() > longest || path.contains('\0')) {
        throw UsageError("control.socket: a socket's path has from 1 to {} bytes; choose a shorter one", longest);
    }
    return {path};
}

SocketServer::SocketServer(asio::io_context& context, std::string path, Switchboard& switchboard)
    : path_(std::move(path)), acceptor_(context, Protocol()), pause_(context) {
    const Protocol::endpoint endpoint = socket_endpoint(path_);
    clear_the_way(path_);
    // The file takes this mode as it is made, so there is no moment in which others could connect.
    fchmod(acceptor_.native_handle(), S_IRUSR | S_IWUSR);
    Failure failure;
    if (acceptor_.bind(endpoint, failure)) {
        throw Error("cannot make the control socket '{}': {}; choose another path", path_, failure.message());
    }
    acceptor_.listen();
    keep_accepting(acceptor_, pause_, [this, &switchboard](Protocol::socket socket) {
        clients_.remove_if([](const auto& client) { return client.expired(); });
        if (clients_.size() < most_clients) {
            const auto client = std::make_shared<Client>(std::move(socket), switchboard);
            clients_.push_back(client);
            client->begin();
        } else {
            // A new socket has room for one line, so this does not wait.
            Failure ignored;
            socket.write_some(asio::buffer(crowded_reply(most_clients)), ignored);
        }
    });
}

SocketServer::~SocketServer() {
    std::error_code ignored;
    fs::remove(path_, ignored);
}

}  // namespace vidweir
