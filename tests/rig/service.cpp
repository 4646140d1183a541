#include "tests/rig/service.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>

namespace vidweir::testing {

using nlohmann::json;

Descriptor::Descriptor(int number) : number_(number) {
    if (number < 0) {
        throw std::runtime_error("cannot open a socket");
    }
}

Descriptor::~Descriptor() {
    close(number_);
}

bool Descriptor::send(std::string_view bytes) const {
    return ::send(number_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(bytes.size());
}

std::string Descriptor::receive() const {
    std::string bytes(65536, '\0');
    bytes.resize(std::max<ssize_t>(0, read(number_, bytes.data(), bytes.size())));
    return bytes;
}

Control::Control(const Folder& folder) : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{AF_UNIX, {}};
    (folder.path() / "vidweir.sock").string().copy(address.sun_path, sizeof address.sun_path - 1);
    wait_until([&] { return connect(socket_.number(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0; });
    const timeval patience{120, 0};
    setsockopt(socket_.number(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

json Control::next_message() {
    while (!input_.contains('\n')) {
        const std::string more = socket_.receive();
        if (more.empty()) {
            throw std::runtime_error("the service closed the control socket, or hangs");
        }
        input_ += more;
    }
    const std::string line = input_.substr(0, input_.find('\n'));
    input_.erase(0, line.size() + 1);
    return json::parse(line);
}

json Control::ask(const std::string& method, const json& parameters) {
    static_cast<void>(
        socket_.send(json{{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", parameters}}.dump() + "\n"));
    return next_message();
}

json Control::call(const std::string& method, const json& parameters) {
    const json reply = ask(method, parameters);
    if (!reply.contains("result")) {
        throw std::runtime_error(method + " gave " + reply.dump());
    }
    return reply["result"];
}

Service::Service(const Folder& folder, const std::string& configuration, const std::string& setup,
                 const std::string& arguments) {
    folder.write("config.json", configuration);
    process_.emplace(folder, setup + "; exec vidweir serve config.json " + arguments);
    wait_until([&] { return process_->errors_so_far().contains('\n'); });
    if (!process_->errors_so_far().contains("the control socket is")) {
        throw std::runtime_error(process_->errors_so_far());
    }
    control_.emplace(folder);
}

void Service::await_state(const std::string& state, const std::string& stream) {
    wait_until([&] { return stats(stream)["state"] == state; });
}

void Service::await_more(const std::string& count, int64_t more, const std::string& stream) {
    const auto now = [&] { return stats(stream).at(json::json_pointer(count)).get<int64_t>(); };
    const int64_t goal = now() + more;
    wait_until([&] { return now() >= goal; });
}

int Service::port() const {
    const std::string words = "the console is at http://127.0.0.1:";
    wait_until([&] { return has(process_->errors_so_far(), words); });
    const std::string log = process_->errors_so_far();
    return std::stoi(log.substr(log.find(words) + words.size()));
}

std::string Service::url(const std::string& path) const {
    return "http://127.0.0.1:" + std::to_string(port()) + "/" + path;
}

Outcome Service::stop() {
    process_->signal(SIGTERM);
    return process_->wait();
}

}  // namespace vidweir::testing
