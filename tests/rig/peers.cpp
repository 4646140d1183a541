#include "tests/rig/peers.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <csignal>
#include <fstream>

namespace vidweir::testing {
namespace {

sockaddr_in loopback(int port) {
    return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
}

int without_delay(int socket) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return socket;
}

}  // namespace

Listener::Listener() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address = loopback(0);
    socklen_t length = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_.number(), any, length) != 0 || listen(socket_.number(), 16) != 0 ||
        getsockname(socket_.number(), any, &length) != 0) {
        throw std::runtime_error("cannot listen on loopback");
    }
    port_ = ntohs(address.sin_port);
    const timeval patience{60, 0};
    setsockopt(socket_.number(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

int Listener::accept() const {
    return without_delay(accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC));
}

int connect_to(int port) {
    const int number = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address = loopback(port);
    wait_until([&] { return connect(number, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0; });
    return without_delay(number);
}

bool has_mediamtx() {
    return run(Folder(), "command -v mediamtx").status == 0;
}

Relay::Relay(std::string password) : password_(std::move(password)) {
    start();
}

Relay::Relay(std::string enter, std::string host) : enter_(std::move(enter)), host_(std::move(host)) {
    start();
}

void Relay::start() {
    nlohmann::json settings{{"rtspAddress", fmt::format("{}:{}", host_, rtsp_port_)},
                            {"rtmpAddress", fmt::format("127.0.0.1:{}", rtmp_port_)},
                            {"srtAddress", fmt::format("127.0.0.1:{}", srt_port_)},
                            {"rtspTransports", enter_.empty() ? nlohmann::json{"tcp"} : nlohmann::json{"tcp", "udp"}},
                            {"hls", false},
                            {"webrtc", false},
                            {"writeQueueSize", 4096},
                            {"paths", {{"all_others", nullptr}}}};
    if (!password_.empty()) {
        const std::string digest = output_of(
            folder_, fmt::format("printf %s '{}' | sha256sum | cut -c-64 | tr a-f A-F | basenc -d --base16 | base64",
                                 password_));
        settings["authInternalUsers"] = {
            {{"user", "any"}, {"permissions", {{{"action", "publish"}}}}},
            {{"user", "viewer"}, {"pass", "sha256:" + digest}, {"permissions", {{{"action", "read"}}}}}};
    }
    folder_.write("settings.yml", settings.dump(2));
    process_.emplace(folder_, "exec " + enter_ + " mediamtx settings.yml >&2");
    wait_until([&] { return process_->errors_so_far().contains("[SRT]"); });
}

std::string Relay::rtsp(const std::string& path) const {
    return fmt::format("rtsp://{}:{}/{}", host_, rtsp_port_, path);
}

std::string Relay::rtmp(const std::string& path) const {
    return fmt::format("rtmp://127.0.0.1:{}/{}", rtmp_port_, path);
}

std::string Relay::srt(const std::string& action, const std::string& path) const {
    return fmt::format("srt://127.0.0.1:{}?streamid={}:{}", srt_port_, action, path);
}

int Relay::publications(const std::string& path) const {
    const std::string log = process_->errors_so_far();
    const std::string line = fmt::format("is publishing to path '{}'", path);
    int count = 0;
    for (size_t at = log.find(line); at != std::string::npos; at = log.find(line, at + 1)) {
        ++count;
    }
    return count;
}

void Relay::await_publication(const std::string& path, int count) const {
    wait_until([&] { return publications(path) >= count; });
}

Screen::Screen(std::array<int, 2> size)
    : server_(folder_, fmt::format("exec Xvfb -displayfd 1 -nolisten tcp -nocursor -screen 0 {}x{}x24 >display",
                                   size[0], size[1])) {
    wait_until([&] { return has(folder_.read("display"), "\n"); });
    terminal_.emplace(folder_,
                      fmt::format(R"(exec xterm -display {} -bg blue -fg yellow -cr blue -fa Monospace -fs 14 )"
                                  R"(-geometry 200x60+0+0 -e sh -c 'touch text; exec tail -n +1 -f text')",
                                  display()));
    wait_until([&] { return std::filesystem::exists(folder_.path() / "text"); });
}

/// So that it removes its socket.
Screen::~Screen() {
    server_.signal(SIGTERM);
    server_.wait();
}

std::string Screen::display() const {
    return fmt::format(":{}", std::stoi(folder_.read("display")));
}

void Screen::type(const std::string& line) const {
    std::ofstream(folder_.path() / "text", std::ios::app) << line << '\n';
}

std::string camera_command(const std::string& output, bool with_sound) {
    return fmt::format(
        "exec ffmpeg -v error -re -f lavfi -i testsrc2=s=320x240:r=30 {} -c:v libx264 -preset ultrafast -tune "
        "zerolatency -g 15 {}",
        with_sound ? "-re -f lavfi -i sine -c:a aac" : "", output);
}

}  // namespace vidweir::testing
