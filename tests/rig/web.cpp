#include "tests/rig/web.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace vidweir::testing {

using nlohmann::json;

Fetched fetch(const std::string& url, const std::string& options) {
    const Folder folder;
    const std::string line =
        run(folder, fmt::format("curl -s --noproxy '*' -m 60 -o body -w '%{{http_code}} %{{content_type}}' {} '{}'",
                                options, url))
            .output;
    return {std::stoi(line), line.substr(4), folder.read("body")};
}

Fetched post(const std::string& url, const json& body, const std::string& options) {
    const Folder folder;
    folder.write("body", body.dump());
    return fetch(url, fmt::format("--data-binary @{}/body {}", folder.path().string(), options));
}

RawClient::RawClient(int port, const std::string& path, const std::string& fields) : socket_(connect_to(port)) {
    static_cast<void>(socket_.send(fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", path, fields)));
}

void RawClient::read_more() {
    const std::string more = socket_.receive();
    if (more.empty()) {
        throw std::runtime_error("the response has ended");
    }
    input_ += more;
}

std::string RawClient::take(size_t count) {
    while (input_.size() < count) {
        read_more();
    }
    std::string bytes = input_.substr(0, count);
    input_.erase(0, count);
    return bytes;
}

std::string RawClient::take_through(const std::string& mark) {
    while (!has(input_, mark)) {
        read_more();
    }
    return take(input_.find(mark) + mark.size());
}

std::string RawClient::next_jpeg() {
    take_through("image/jpeg\r\nContent-Length: ");
    return take(std::stoul(take_through("\r\n\r\n")));
}

Browser::Browser() {
    const int port = free_port();
    address_ = fmt::format("http://127.0.0.1:{}/session", port);
    driver_.emplace(folder_, fmt::format("HOME=$PWD TMPDIR=$PWD exec chromedriver --port={}", port));
    const Descriptor once_it_listens(connect_to(port));
    json arguments{"--headless",
                   "--disable-gpu",
                   "--window-size=1280,900",
                   "--no-first-run",
                   "--disable-dev-shm-usage",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--no-proxy-server",
                   "--allow-loopback-in-peer-connection",
                   "--disable-features=WebRtcHideLocalIpsWithMdns",
                   "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
    if (geteuid() == 0) {
        arguments.push_back("--no-sandbox");
    }
    const json wishes{{"goog:chromeOptions", {{"args", arguments}}}, {"pageLoadStrategy", "none"}};
    address_ += "/" + command("", {{"capabilities", {{"alwaysMatch", wishes}}}})["sessionId"].get<std::string>();
}

Browser::~Browser() {
    fetch(address_, "-X DELETE");
}

json Browser::command(const std::string& path, const json& parameters) {
    const Fetched reply = post(address_ + path, parameters);
    if (reply.status != 200) {
        throw std::runtime_error(fmt::format("{} {} gave {}", path, parameters.dump(), reply.body.substr(0, 400)));
    }
    return json::parse(reply.body)["value"];
}

void Browser::open(const std::string& url) {
    command("/url", {{"url", url}});
}

json Browser::value_of(const std::string& expression) {
    return command("/execute/sync", {{"script", "const $ = (it) => document.querySelector(it); return " + expression},
                                     {"args", json::array()}});
}

void Browser::await(const std::string& condition) {
    try {
        wait_until([&] { return value_of("Boolean(" + condition + ")") == true; });
    } catch (const std::exception& failure) {
        throw std::runtime_error(condition + ": " + failure.what());
    }
}

std::string Browser::element(const std::string& selector) {
    await(fmt::format("$(`{}`)?.checkVisibility()", selector));
    return "/element/" +
           command("/element", {{"using", "css selector"}, {"value", selector}}).front().get<std::string>();
}

void Browser::click(const std::string& selector) {
    command(element(selector) + "/click", json::object());
}

void Browser::type(const std::string& selector, const std::string& keys) {
    command(element(selector) + "/value", {{"text", keys}});
}

void Browser::drag(const std::string& selector, std::array<double, 2> from, std::array<double, 2> to) {
    element(selector);
    const json box = value_of(fmt::format("$(`{}`).getBoundingClientRect().toJSON()", selector));
    const auto move = [&](std::array<double, 2> point) {
        return json{{"type", "pointerMove"},
                    {"x", std::lround(box["x"].get<double>() + point[0] * box["width"].get<double>())},
                    {"y", std::lround(box["y"].get<double>() + point[1] * box["height"].get<double>())}};
    };
    const json steps{
        move(from), {{"type", "pointerDown"}, {"button", 0}}, move(to), {{"type", "pointerUp"}, {"button", 0}}};
    command("/actions", {{"actions", {{{"type", "pointer"}, {"id", "mouse"}, {"actions", steps}}}}});
}

}  // namespace vidweir::testing
