#include "service/http/websocket.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket.hpp>

#include "service/http/access.hpp"

namespace vidweir {
namespace {

namespace beast = boost::beast;
using Failure = boost::system::error_code;

class WebSocket : public Conversation {
public:
    WebSocket(Line line, Switchboard& switchboard, Role role, std::function<bool()> pass)
        : Conversation(switchboard, role),
          stream_(std::move(line.socket)),
          seat_(std::move(line.seat)),
          pass_(std::move(pass)) {}

    void accept(const beast::http::request_header<>& upgrade) {
        using namespace std::chrono_literals;
        stream_.set_option(beast::websocket::stream_base::timeout{10s, 60s, true});
        stream_.read_message_max(max_request_bytes);
        const std::string ours(websocket_protocol);
        const bool is_offered =
            beast::http::token_list(upgrade[beast::http::field::sec_websocket_protocol]).exists(ours);
        stream_.set_option(beast::websocket::stream_base::decorator([=](beast::websocket::response_type& response) {
            response.set(beast::http::field::server, "vidweir");
            if (is_offered) {
                response.set(beast::http::field::sec_websocket_protocol, ours);
            }
        }));
        stream_.async_accept(beast::websocket::request_type(upgrade), [self = shared_from_this()](Failure failure) {
            if (!failure) {
                self->begin();
            }
        });
    }

private:
    void start_reading() override {
        input_.clear();
        input_.shrink_to_fit();
        stream_.async_read(input_, [this, self = shared_from_this()](Failure failure, size_t) {
            failure || !pass_() ? hang_up() : heard({static_cast<const char*>(input_.data().data()), input_.size()});
        });
    }

    void start_writing(const std::string& text) override {
        if (!pass_()) {
            return hang_up();
        }
        stream_.async_write(boost::asio::buffer(text), [this, self = shared_from_this()](Failure failure, size_t) {
            failure ? hang_up() : written();
        });
    }

    void hang_up() {
        Failure ignored;
        stream_.next_layer().close(ignored);
    }

    beast::websocket::stream<boost::asio::ip::tcp::socket, false> stream_;
    std::shared_ptr<void> seat_;
    std::function<bool()> pass_;
    beast::flat_buffer input_;
};

}  // namespace

void converse_by_websocket(Line line, const beast::http::request_header<>& upgrade, Switchboard& switchboard, Role role,
                           std::function<bool()> pass) {
    std::make_shared<WebSocket>(std::move(line), switchboard, role, std::move(pass))->accept(upgrade);
}

}  // namespace vidweir
