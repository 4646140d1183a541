#include <doctest/doctest.h>
#include <fmt/format.h>

#include <csignal>

#include "tests/rig/service.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

constexpr const char* pattern =
    R"({"streams": {"main": {"input": {"url": "test:160x120"}, "filters": "blur,adjust"}}})";

TEST_CASE("each change shows whole from the frame that its reply names, and no frame is lost") {
    const Folder folder;
    Service service(
        folder,
        R"({"streams": {"main": {"input": {"url": "color=black:s=64x48:r=20", "format": "lavfi"}, "filters": "adjust",
        "outputs": [{"url": "out.raw", "format": "rawvideo", "pix_fmt": "gray"}]}}})",
        "export VIDWEIR_CACHE=cache");
    service.await_more("/frames_out", 2);
    std::map<int64_t, int> grey_from{{0, 0}};
    const auto programs = [&] { return output_of(folder, "ls cache"); };
    const std::string compiled = programs();
    for (int grey = 1; grey <= 200; ++grey) {
        const json change{{"stream", "main"}, {"id", "adjust"}, {"params", {{"brightness", grey / 255.0}}}};
        grey_from[service.control().call("filters.update", change)["frame"]] = grey;
        service.await_more("/frames_out", grey % 10 == 0 ? 1 : 0);
    }
    CHECK((programs() == compiled));
    grey_from[service.control().call("filters.set", {{"stream", "main"}, {"filters", "blur=2,invert"}})["frame"]] = 255;
    service.await_more("/frames_out", 3);
    CHECK(service.stats()["frames_dropped"] == 0);
    CHECK(service.stop().status == 0);

    const std::string video = folder.read("out.raw");
    constexpr size_t frame_bytes = size_t{64} * 48;
    REQUIRE(video.size() / frame_bytes > static_cast<size_t>(grey_from.rbegin()->first));
    for (size_t frame = 0; frame < video.size() / frame_bytes; ++frame) {
        const int expected = std::prev(grey_from.upper_bound(static_cast<int64_t>(frame)))->second;
        const std::string pixels = video.substr(frame * frame_bytes, frame_bytes);
        CHECK(std::abs(static_cast<uint8_t>(pixels[0]) - expected) <= 1);
        CHECK(pixels.find_first_not_of(pixels[0]) == std::string::npos);
    }
}

TEST_CASE("a refused change names its field and alters nothing") {
    const Folder folder;
    Service service(folder, pattern);
    service.await_state("running");
    const json before = service.control().call("config.get");
    const std::vector<std::array<std::string, 3>> cases{
        {"filters.update", R"({"stream":"main","id":"blur","params":{"sigma":-1}})",
         "filters[0].sigma: -1 is not allowed; give a number from 0"},
        {"filters.update", R"({"stream":"main","id":"blurr","params":{}})", "did you mean 'blur'?"},
        {"filters.set", R"({"stream":"main","filters":"crop=999:9"})", "does not fit in the 160x120 picture"},
        {"filters.set", R"({"stream":"mian","filters":""})", "did you mean 'main'?"},
        {"filters.set", R"({"stream":"main"})", "params.filters: this is missing"},
        {"outputs.add", R"({"stream":"main","output":{"url":"a.mp4","options":{"crf":"good"}}})",
         "check the codec's options"},
        {"outputs.add", R"({"stream":"main","output":{"url":"a.mp4","filters":"crop=999:9"}})", "outputs[0]: crop:"},
        {"outputs.remove", R"({"stream":"main","id":"none"})", "the stream has none"},
        {"streams.add", R"({"name":"main","input":{"url":"test:"}})", "already"},
        {"streams.add", R"({"name":"b","input":{"uri":"test:"}})", "streams.b.input.uri: unknown key"},
        {"streams.lost", "{}", "did you mean 'streams.list'?"},
    };
    for (const auto& row : cases) {
        const std::string message = service.control().ask(row[0], json::parse(row[1]))["error"]["message"];
        CHECK_MESSAGE(has(message, row[2]), message);
    }
    CHECK(service.control().call("config.get") == before);
    CHECK(folder.names() == std::vector<std::string>{"config.json", "vidweir.sock"});
    CHECK(run(folder, R"(vidweir ctl stats '{"stream":"none"}')").status == 2);
    CHECK(json::parse(output_of(folder, R"(vidweir ctl filters.get '{"stream":"main"}')"))[0]["border"] == "reflect");
    CHECK(service.control().call("filters.catalog") == json::parse(output_of(folder, "vidweir filters --json")));
}

TEST_CASE("bad requests and a client that never reads harm nothing") {
    const Folder folder;
    Service service(folder, pattern);
    Control& control = service.control();
    for (const std::string& line :
         {std::string("{oops"), std::string("[]"), std::string("7"), std::string("\xff\xfe"), std::string(500'000, '['),
          std::string(3 << 20, 'x'), std::string(R"({"jsonrpc":"2.0","id":1,"method":"stats","params":[1]})")}) {
        REQUIRE(control.socket().send(line + "\n"));
        CHECK(control.next_message().contains("error"));
    }
    REQUIRE(control.socket().send(R"({"jsonrpc":"2.0","method":"streams.list"})"
                                  "\r\n\n"
                                  R"([{"jsonrpc":"2.0","id":"x","method":"streams.list"}])"
                                  "\n"));
    CHECK(control.next_message()[0]["id"] == "x");

    const Control deaf(folder);
    for (int count = 0; count < 200; ++count) {
        REQUIRE(deaf.socket().send(R"({"jsonrpc":"2.0","id":1,"method":"filters.catalog"})"
                                   "\n"));
    }
    service.await_more("/frames_out", 5);
    CHECK(service.stop().status == 0);
}

TEST_CASE("the socket is private, and replaces a stale one but not a live one") {
    const Folder folder;
    {
        Service first(folder, pattern, "umask 0");
        CHECK(output_of(folder, "stat -c %a vidweir.sock") == "600");
        const Outcome second = run(folder, "vidweir serve --input test:");
        CHECK((second.status == 1 && has(second.errors, "in use")));
        CHECK(first.control().call("streams.list")[0]["name"] == "main");
    }
    CHECK(Service(folder, pattern).stop().status == 0);
    CHECK(folder.names() == std::vector<std::string>{"config.json"});
    CHECK(run(folder, "vidweir serve --input test: --socket config.json").status == 1);
    CHECK(run(folder, "vidweir ctl streams.list").status == 1);
}

TEST_CASE("streams and outputs come and go, and subscribers hear of it") {
    const Folder folder;
    make_clip(folder, "in.mp4");
    Service service(folder, "{}");
    Control listener(folder);
    listener.call("subscribe");
    service.control().call("streams.add",
                           {{"name", "once"}, {"input", {{"url", "in.mp4"}}}, {"outputs", {{{"url", "once.mkv"}}}}});
    CHECK(listener.next_message()["params"] == json{{"type", "state"}, {"stream", "once"}, {"state", "running"}});
    CHECK(listener.next_message()["params"]["state"] == "ended");
    service.control().call("streams.remove", {{"name", "once"}});
    CHECK(probe(folder, "once.mkv", "nb_read_frames") == "10");

    service.control().call("streams.add", {{"name", "main"}, {"input", {{"url", "in.mp4"}, {"loop", true}}}});
    CHECK(service.control().call("outputs.add", {{"stream", "main"}, {"output", {{"url", "part.mp4"}}}})["id"] ==
          "output");
    service.await_more("/outputs/0/frames_written", 15);
    service.control().call("outputs.remove", {{"stream", "main"}, {"id", "output"}});
    CHECK(std::stoi(probe(folder, "part.mp4", "nb_read_frames")) >= 15);
    CHECK(service.stats()["reconnects"] == 0);
    CHECK(service.control().call("streams.list").size() == 1);
}

TEST_CASE("saving keeps variables, and reloading touches only what changed") {
    const Folder folder;
    const std::string original = R"(// Two patterns.
        {"streams": {"main": {"input": {"url": "${PATTERN}"}, "filters": "blur"}, "other": {"input": {"url": "test:64x48"}, "outputs": [{"url": "other.ts"}]}}})";
    Service service(folder, original, "export PATTERN=test:64x48");
    service.control().call("filters.update", {{"stream", "main"}, {"id", "blur"}, {"params", {{"sigma", 0.9}}}});
    service.control().call("config.save");
    CHECK(folder.read("config.json.bak") == original);
    CHECK(json::parse(folder.read("config.json"))["streams"]["main"]["input"]["url"] == "${PATTERN}");
    CHECK(service.control().call("config.reload")["changed"].empty());

    output_of(folder, "sed -i s/0.9/0.8/ config.json");
    service.process().signal(SIGHUP);
    wait_until([&] { return has(service.process().errors_so_far(), R"(streams that changed: ["main"])"); });
    output_of(folder, "sed -i 's/0.8/-1/; s/other.ts/new.ts/' config.json");
    service.process().signal(SIGHUP);
    wait_until([&] { return has(service.process().errors_so_far(), "streams.main.filters[0].sigma"); });
    CHECK(service.control().call("filters.get", {{"stream", "main"}})[0]["sigma"] == 0.8);
    service.await_more("/outputs/0/frames_written", 2, "other");
    CHECK(output_of(folder, "ls *.ts") == "other.ts");
}

}  // namespace
}  // namespace vidweir::testing
