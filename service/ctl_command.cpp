#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "service/commands.hpp"
#include "service/control/socket_server.hpp"

namespace vidweir::commands {

void ctl(const std::string& socket_path, const std::string& method, const std::string& parameters) {
    namespace asio = boost::asio;
    const Json request{{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", at_place("the parameters", [&] {
                                                                               return parse_json(parameters);
                                                                           })}};
    asio::io_context context;
    asio::local::stream_protocol::socket socket(context);
    boost::system::error_code failure;
    if (socket.connect(socket_endpoint(socket_path), failure)) {
        throw Error("cannot reach '{}': {}; start 'vidweir serve', or name its socket with --socket", socket_path,
                    failure.message());
    }
    asio::write(socket, asio::buffer(request.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"), failure);

    std::string input;
    const auto next_message = [&] {
        const size_t length = asio::read_until(socket, asio::dynamic_buffer(input), '\n', failure);
        Json message = failure ? Json() : Json::parse(input.substr(0, length));
        input.erase(0, length);
        return message;
    };
    const Json reply = next_message();
    if (failure) {
        throw Error("the service closed the connection without an answer; see its log");
    }
    if (reply.contains("error")) {
        const std::string message = reply["error"]["message"];
        if (reply["error"]["code"] == rpc_failed) {
            throw Error("{}", message);
        }
        throw UsageError("{}", message);
    }
    if (method != "subscribe") {
        fmt::print("{}\n", reply["result"].dump(2));
        return;
    }
    for (Json event = next_message(); !failure; event = next_message()) {
        fmt::print("{}\n", event["params"].dump());
        static_cast<void>(std::fflush(stdout));
    }
}

}  // namespace vidweir::commands
