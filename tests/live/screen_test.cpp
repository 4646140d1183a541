#include <doctest/doctest.h>
#include <fmt/format.h>

#include <chrono>

#include "tests/rig/clips.hpp"
#include "tests/rig/peers.hpp"
#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

/// How many pixels of the page's video are yellow.
constexpr const char* yellow_on_screen = R"((() => {
    const pen = new OffscreenCanvas(640, 360).getContext("2d");
    pen.drawImage($("video"), 0, 0);
    const all = pen.getImageData(0, 0, 640, 360).data;
    return all.filter((red, at) => at % 4 == 0 && red > 150 && all[at + 1] > 150 && all[at + 2] < 150).length;
})())";

/// A service for 64x48 BGRX frames, which are 12288 bytes each.
std::string raw_configuration(json input, const json& outputs) {
    input["format"] = "rawvideo";
    input["options"].update({{"video_size", "64x48"}, {"pixel_format", "bgr0"}});
    return json{{"streams", {{"main", {{"input", input}, {"outputs", outputs}}}}}}.dump();
}

TEST_CASE("a real screen with text shows in a browser, and while it is still only keep-alive frames are made") {
    const Screen screen({640, 360});
    const Folder folder;
    json configuration =
        json::parse(output_of(folder, "cat '" VIDWEIR_SOURCE "/config/screen.json'"), nullptr, true, true);
    configuration["http"]["listen"] = "127.0.0.1:0";
    configuration["streams"]["screen"]["outputs"][0]["url"] = "screen.mkv";
    Service service(folder, configuration.dump(), "export DISPLAY=" + screen.display());
    service.await_more("/frames_unchanged", 30, "screen");

    Browser browser;
    browser.open(service.url());

    browser.click(".tile");
    browser.await("$('video')?.videoWidth == 640 && $('video').readyState > 1");
    const int without_text = browser.value_of(yellow_on_screen);
    screen.type("Yellow text on a blue screen");
    browser.await(fmt::format("{} > {}", yellow_on_screen, without_text + 300));

    const json before = service.stats("screen");
    const auto start = std::chrono::steady_clock::now();
    service.await_more("/frames_out", 3, "screen");
    const json after = service.stats("screen");
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    CHECK(after["frames_out"].get<int>() - before["frames_out"].get<int>() <= seconds + 1);
    CHECK(after["frames_unchanged"].get<int>() > before["frames_unchanged"].get<int>() + 20);

    // Each viewer who joins is sent a picture of their own, with no wait for the next keep-alive.
    for (int viewer = 0; viewer < 12; ++viewer) {
        CHECK(RawClient(service.port(), "/streams/screen/stream.mjpg").next_jpeg().size() > 1000);
    }
    CHECK(service.stats("screen")["frames_out"].get<int>() - after["frames_out"].get<int>() < 12);
    CHECK(service.stop().status == 0);
    CHECK(probe(folder, "screen.mkv", "codec_name,width,pix_fmt") == "h264,640,yuv444p");
}

TEST_CASE("raw frames come and go on Unix sockets and pipes, and a short one is an error with the size expected") {
    const Folder folder;
    const auto send = [&](const std::string& bytes) {
        output_of(folder, fmt::format("python3 -c \"import socket as s; c = s.socket(s.AF_UNIX); c.connect('in.sock'); "
                                      "c.sendall({})\"",
                                      bytes));
    };
    const std::string white = "bytes([255]) * 12288";
    // A socket that a killed process has left behind.
    output_of(folder, "mkfifo out.pipe; python3 -c \"import socket as s; s.socket(s.AF_UNIX).bind('in.sock')\"");
    const Process reader(folder, "exec cat out.pipe >out.nv12");
    Service service(
        folder, raw_configuration({{"url", "unix://in.sock"}, {"options", {{"listen", 1}}}, {"skip_unchanged", true}},
                                  {{{"url", "out.pipe"}, {"format", "rawvideo"}, {"pix_fmt", "nv12"}}}));
    const auto await_listener = [&] {
        wait_until([&] {
            return run(folder,
                       "ss -xlp | grep -F 'pid=" + std::to_string(service.process().id()) + ",' | grep -q in.sock")
                       .status == 0;
        });
    };
    await_listener();
    send(white + " + bytes(5000)");
    wait_until([&] { return has(service.process().errors_so_far(), "only 5000 bytes, and 64x48 bgr0 takes 12288"); });
    await_listener();
    send(white);
    wait_until([&] { return service.stats()["frames_in"] == 2 && folder.read("out.nv12").size() >= 4608; });
    CHECK(service.stop().status == 0);
    CHECK(folder.read("out.nv12").substr(0, 4608) == std::string(3072, '\xEB') + std::string(1536, '\x80'));

    const Outcome outcome = run(folder,
                                "head -c 20000 /dev/zero | vidweir convert - out.mkv --input-format rawvideo "
                                "--input-option video_size=64x48 --input-option pixel_format=bgr0");
    CHECK(outcome.status == 1);
    CHECK(has(outcome.errors, "only 7712 bytes, and 64x48 bgr0 takes 12288"));
}

TEST_CASE("a sender may be silent while its screen is still, and its last change reaches a slower output") {
    const Folder folder;
    output_of(folder, "mkfifo in.pipe");
    const Process sender(
        folder,
        "exec >in.pipe; head -c 12288 /dev/zero; until [[ -e go ]]; do sleep 0.1; done; "
        "for grey in 100 200 377; do head -c 12288 /dev/zero | tr '\\0' \\\\$grey; sleep 0.05; done; sleep 99");
    Service service(folder,
                    raw_configuration({{"url", "-"}, {"skip_unchanged", true}, {"timeout_seconds", 0.2}},
                                      {{{"url", "-"}, {"format", "rawvideo"}, {"pix_fmt", "gray"}, {"fps", 2}}}),
                    "exec <in.pipe >out.gray");
    service.await_more("/frames_filled", 2);
    CHECK(service.stats()["state"] == "running");
    folder.write("go", "");
    wait_until([&] { return folder.read("out.gray").ends_with(std::string(3072, '\xFF')); });
    CHECK(service.stats()["reconnects"] == 0);
    CHECK(service.stop().status == 0);
    CHECK(folder.read("out.gray").size() % 3072 == 0);
}

}  // namespace
}  // namespace vidweir::testing
