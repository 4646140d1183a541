#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

constexpr const char* guarded = R"({
  "http": {"listen": "127.0.0.1:0", "token": "${TOKEN}", "view_token": "look+only/1", "folders": ["kept"]},
  "streams": {"main": {"input": {"url": "test:32x32"}, "filters": "adjust",
                       "outputs": [{"url": "elsewhere.nut", "format": "null"}]}}})";
constexpr const char* secrets = "export TOKEN=steer-token PRIVATE=private-value";
constexpr const char* steerer = "-H 'Authorization: Bearer steer-token'";
constexpr const char* watcher = "-H 'Authorization: Bearer look+only/1'";

json request(const std::string& method, const json& parameters = json::object()) {
    return {{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", parameters}};
}

json ask(const Service& service, const std::string& method, const json& parameters, const char* who = steerer) {
    return json::parse(post(service.url("rpc"), request(method, parameters), who).body);
}

void send_message(const RawClient& client, const json& message) {
    const std::string text = message.dump();
    // A last text frame, masked with zeroes.
    REQUIRE(client.socket().send(std::string{'\x81', static_cast<char>(128 + text.size()), 0, 0, 0, 0} + text));
}

json next_message(RawClient& client) {
    const auto byte = [&] { return size_t{static_cast<uint8_t>(client.take(1)[0])}; };
    byte();
    size_t length = byte();
    if (length == 126) {
        length = 256 * byte();
        length += byte();
    }
    return json::parse(client.take(length));
}

TEST_CASE("an address that others can reach needs a token") {
    const Folder folder;
    for (const auto& [http, words] :
         std::vector<std::pair<json, std::string>>{{{{"listen", "0.0.0.0:8080"}}, "needs a token"},
                                                   {{{"listen", ":8080"}}, "needs a token"},
                                                   {{{"listen", "[::]:8080"}}, "needs a token"},
                                                   {{{"listen", "0.0.0.0:8080"}, {"token", ""}}, "http.token"},
                                                   {{{"listen", "localhost.example:8080"}}, "http.listen"},
                                                   {{{"listen", "127.0.0.1:70000"}}, "http.listen"},
                                                   {{{"view_token", "alone"}}, "http.view_token"},
                                                   {{{"listen", "[::1]:8080"}}, ""},
                                                   {{{"listen", "0.0.0.0:8080"}, {"token", "a-token"}}, ""}}) {
        folder.write("config.json", json{{"http", http}}.dump());
        const Outcome outcome = run(folder, "vidweir check config.json");
        CHECK_MESSAGE(outcome.status == (words.empty() ? 0 : 2), folder.read("config.json"));
        CHECK(has(outcome.errors, words));
    }
    const Listener taken;
    const Outcome outcome = run(folder, fmt::format("vidweir serve --input test: --listen 127.0.0.1:{}", taken.port()));
    CHECK(outcome.status == 1);
    CHECK(has(outcome.errors, "cannot listen on"));
}

TEST_CASE("without a token, other sites' pages and names are refused") {
    const Folder folder;
    const Service service(folder, R"({"http": {"listen": "localhost:0"}})");
    const auto status_with = [&](const std::string& field) {
        return post(service.url("rpc"), request("streams.list"), "-H '" + field + "'").status;
    };
    CHECK(status_with(fmt::format("Origin: http://127.0.0.1:{}", service.port())) == 200);
    CHECK(status_with("Host: localhost:1234") == 200);
    CHECK(status_with("Host: [::1]") == 200);
    for (const char* field : {"Origin: http://site.example", "Origin: null", "Origin: http://127.0.0.1:1",
                              "Host: site.example", "Host: 127.0.0.1.site.example", "Host: localhost.site.example"}) {
        CHECK_MESSAGE(status_with(field) == 403, field);
    }
}

TEST_CASE("with a token only the probes and the console are open, and the view token only watches") {
    const Folder folder;
    const Service service(folder, guarded, secrets);
    for (const char* path : {"", "main.js", "healthz"}) {
        CHECK(fetch(service.url(path)).status == 200);
    }
    for (const std::string path :
         {"metrics", "streams/main/snapshot.jpg", "streams/main/stream.mjpg", "streams/main/stream.mp4"}) {
        CAPTURE(path);
        CHECK(fetch(service.url(path), "-I").status == 401);
        CHECK(fetch(service.url(path), "-I -H 'Authorization: Bearer steer-tokensteer-token'").status == 401);
        CHECK(fetch(service.url(path + "?token=steer-token"), "-I").status == 401);
        CHECK(fetch(service.url(path + "?a=b&token=look%2Bonly%2f1"), "-I").status == 200);
        CHECK(fetch(service.url(path), std::string("-I -H 'Host: any.example' ") + steerer).status == 200);
    }
    CHECK(post(service.url("rpc"), request("streams.list")).status == 401);
    CHECK(fetch(service.url("metrics"), std::string("-H 'Origin: http://site.example' ") + steerer).status == 403);

    const json change{{"stream", "main"}, {"filters", "invert"}};
    CHECK(ask(service, "stats", {{"stream", "main"}}, watcher).contains("result"));
    CHECK(ask(service, "filters.set", change, watcher)["error"]["code"] == -32001);
    CHECK(ask(service, "config.get", {}, watcher)["error"]["code"] == -32001);
    CHECK(ask(service, "filters.set", change).contains("result"));
    CHECK(ask(service, "config.get", {})["result"]["http"]["view_token"] == "***");
}

TEST_CASE("a WebSocket carries requests and events, until its token is withdrawn") {
    const Folder folder;
    Service service(folder, guarded, secrets);
    const std::string upgrade =
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: "
        "AAAAAAAAAAAAAAAAAAAAAA==\r\n";
    CHECK(RawClient(service.port(), "/rpc", upgrade).take(12) == "HTTP/1.1 401");
    RawClient client(service.port(), "/rpc?token=look%2Bonly/1", upgrade);
    RawClient viewer(service.port(), "/streams/main/stream.mjpg?token=look%2Bonly/1");
    CHECK(client.take_through("\r\n\r\n").starts_with("HTTP/1.1 101"));
    viewer.next_jpeg();
    send_message(client, request("streams.remove", {{"name", "main"}}));
    CHECK(next_message(client)["error"]["code"] == -32001);
    send_message(client, request("subscribe", {{"stream", nullptr}}));
    CHECK(next_message(client).contains("result"));
    service.control().call("streams.add", {{"name", "second"}, {"input", {{"url", "test:32x32"}}}});
    CHECK(next_message(client)["params"]["type"] == "state");

    output_of(folder, "sed -i s/look+only/another/ config.json");
    service.control().call("config.reload");
    CHECK_THROWS(viewer.take_through("what no picture holds"));
    send_message(client, request("streams.list"));
    CHECK_THROWS(client.take_through("result"));
}

TEST_CASE("a caller over HTTP reaches no file, device, variable or demuxer of its own choice") {
    const Folder folder;
    output_of(folder, "mkdir kept other && ln -s ../other kept/link");
    make_clip(folder, "private.ts");
    Service service(folder, guarded, secrets);
    const Listener server;
    const std::string address = fmt::format("127.0.0.1:{}", server.port());
    const json before = service.control().call("config.get");
    for (const json& input :
         std::vector<json>{{{"url", "private.ts"}},
                           {{"url", "file://private.ts"}},
                           {{"url", "concat:private.ts"}},
                           {{"url", "-"}},
                           {{"url", "hls+file://private.ts"}},
                           {{"url", "cache:http://" + address}},
                           {{"url", "rtsp"}},
                           {{"url", "http://" + address}, {"format", "lavfi"}},
                           {{"url", "http://" + address}, {"options", {{"protocol_whitelist", "file"}}}}}) {
        const json reply = ask(service, "streams.add", {{"name", "new"}, {"input", input}});
        CHECK_MESSAGE(has(reply["error"]["message"], "over HTTP"), input.dump());
    }
    for (const json& output :
         std::vector<json>{{{"url", "out.mp4"}},
                           {{"url", "kept/../out.mp4"}},
                           {{"url", "kept-too/out.mp4"}},
                           {{"url", "kept/link/out.mp4"}},
                           {{"url", "kept/.%Z./out.mp4"}},
                           {{"url", "pipe:1"}},
                           {{"url", "elsewhere.nut"}, {"format", "null"}},
                           {{"url", "kept/out.mp4"}, {"format", "tee"}},
                           {{"url", "kept/out.mp4"}, {"options", {{"x264-params", "dump-yuv=out.yuv"}}}}}) {
        const json reply = ask(service, "outputs.add", {{"stream", "main"}, {"output", output}});
        CHECK_MESSAGE(has(reply["error"]["message"], "over HTTP"), output.dump());
    }
    CHECK(service.control().call("config.get") == before);

    CHECK(
        ask(service, "outputs.add", {{"stream", "main"}, {"output", {{"url", "kept/%Y/out.mp4"}}}}).contains("result"));
    service.await_more("/outputs/1/frames_written", 1);

    // The variable stays text, and a playlist that names a local file leads nowhere.
    const json camera{{"name", "new"}, {"input", {{"url", "tcp://" + address + "/${PRIVATE}.m3u8"}}}};
    CHECK(ask(service, "streams.add", camera).contains("result"));
    CHECK(Descriptor(server.accept())
              .send(fmt::format("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile://{}/private.ts\n#EXT-X-ENDLIST\n",
                                folder.path().string())));
    wait_until([&] { return service.stats("new").contains("error"); });
    CHECK(service.stats("new")["frames_in"] == 0);
    CHECK(has(service.stats("new")["error"], "${PRIVATE}"));
}

}  // namespace
}  // namespace vidweir::testing
