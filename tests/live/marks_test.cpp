#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

/// A grey scene with a red secret from 1/4 to 1/2 of each side, at one size after another.
void make_camera(const Folder& folder, const std::vector<std::string>& sizes) {
    for (const std::string& size : sizes) {
        output_of(
            folder,
            fmt::format("ffmpeg -v error -f lavfi -i color=gray:s={}:r=25:d=0.6,drawbox=iw/4:ih/4:iw/4:ih/4:red:fill "
                        "-c:v libx264 -qp 0 -preset ultrafast -f h264 - >>camera.h264",
                        size));
    }
}

/// In what FFmpeg decodes of it, in any frame.
int secret_pixels(const Folder& folder, const std::string& input) {
    const std::string rgb = output_of(folder, "ffmpeg -v error -i " + input + " -f rawvideo -pix_fmt rgb24 - && echo");
    REQUIRE(!rgb.empty());
    int count = 0;
    for (size_t at = 0; at + 2 < rgb.size(); at += 3) {
        count += static_cast<uint8_t>(rgb[at]) > static_cast<uint8_t>(rgb[at + 1]) + 40 ? 1 : 0;
    }
    return count;
}

TEST_CASE("a mask stays on its part of the scene through crops, turns and changes of resolution") {
    const Folder folder;
    make_camera(folder, {"160x120", "320x240", "192x128"});
    const auto showing = [&](const std::string& chain) {
        output_of(folder,
                  fmt::format("vidweir convert camera.h264 out.nut --overwrite --codec ffv1 --filters \"{}\"", chain));
        return secret_pixels(folder, "out.nut");
    };
    CHECK(showing("mask=0:0:10:10") > 10000);
    for (const char* chain : {"mask=40:30:40:30", "mask=80:60:80:60:reference_width=320:reference_height=240",
                              "crop=140:110:20:10,mask=20:20:40:30", "rotate=90,pad=400:400,mask=200:160:30:40",
                              "mask=polygon='60 0;130 45;60 90;0 45'", "mask=polygon='40 30;80 30;80 60;40 60'"}) {
        CHECK_MESSAGE(showing(chain) == 0, chain);
    }
    // Where it cannot follow, nothing comes out.
    const Outcome lost =
        run(folder, "vidweir convert camera.h264 lost.nut --filters perspective=x0=9,mask=30:20:60:50");
    CHECK(has(lost.errors, "cannot be followed through the warp"));
    CHECK(!std::filesystem::exists(folder.path() / "lost.nut"));
}

TEST_CASE("no picture leaves a stream unmasked, whatever is changed, and the mask outlasts a restart") {
    const Folder folder;
    make_camera(folder, {"160x120", "320x240"});
    const std::string configuration = R"({"http": {"listen": "127.0.0.1:0"}, "streams": {"main": {
        "input": {"url": "camera.h264", "loop": true}, "filters": "mask=36:26:48:38",
        "outputs": [{"url": "take.nut", "codec": "ffv1"}]}}})";
    {
        Service service(folder, configuration);
        Process viewer(folder, "exec curl -so seen.mjpg " + service.url("streams/main/stream.mjpg"));
        for (const char* type : {"blur", "flip", "median", "denoise"}) {
            service.await_more("/frames_out", 9);
            const json id =
                service.control().call("filters.add", {{"stream", "main"}, {"filter", {{"type", type}}}})["id"];
            folder.write("still.jpg", fetch(service.url("streams/main/snapshot.jpg")).body);
            CHECK(secret_pixels(folder, "still.jpg") == 0);
            service.control().call("filters.remove", {{"stream", "main"}, {"id", id}});
        }
        // The file has no reference size yet, and the camera is not at the one that the mask was set for.
        wait_until([&] { return service.stats()["input"]["width"] == 320; });
        service.control().call("config.reload");
        service.await_more("/frames_out", 20);
        CHECK(service.control().call("filters.get", {{"stream", "main"}})[0]["reference_width"] == 160);
        service.control().call("config.save");
        service.stop();
        viewer.wait();
    }
    CHECK(secret_pixels(folder, "take.nut") == 0);
    CHECK(secret_pixels(folder, "seen.mjpg") == 0);

    output_of(folder, "rm camera.h264 take.nut");
    make_camera(folder, {"640x480"});
    Service restarted(folder, folder.read("config.json"));
    restarted.await_more("/outputs/0/frames_written", 5);
    restarted.stop();
    CHECK(secret_pixels(folder, "take.nut") == 0);
}

TEST_CASE("a clock ticks and text changes without compiling, and a broken snippet leaves the chain as it was") {
    const Folder folder;
    folder.write("mine.cl",
                 "// parameter gain 1 0 2\nINLINE Lanes mine(Lanes value, Lanes gain) { return value * gain; }\n");
    folder.write("broken.cl", "INLINE Lanes broken(Lanes value) {\n    return valeu;\n}\n");
    output_of(folder,
              "mkdir kept && cp mine.cl " VIDWEIR_SOURCE "/config/filters/logo.png kept/ && cp kept/logo.png .");
    Service service(folder, R"({"http": {"listen": "127.0.0.1:0", "folders": ["kept"]}, "streams": {"main": {
        "input": {"url": "color=black:s=320x120", "format": "lavfi"}, "filters": "custom=mine.cl,text=clock=%T,normalize"}}})",
                    "export VIDWEIR_CACHE=cache");
    service.await_state("running");
    const auto still = [&] { return fetch(service.url("streams/main/snapshot.jpg")).body; };
    const auto over_http = [&](const std::string& method, json parameters) {
        parameters["stream"] = "main";
        return post(service.url("rpc"), {{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", parameters}})
            .body;
    };
    const std::string first = still();
    const std::string programs = output_of(folder, "ls cache");
    wait_until([&] { return still() != first; });
    CHECK(has(over_http("filters.update", {{"id", "text"}, {"params", {{"text", "${HOME}\n\");"}, {"size", 30}}}}),
              "result"));
    CHECK(has(over_http("filters.update", {{"id", "custom"}, {"params", {{"gain", 0.5}}}}), "result"));
    CHECK((output_of(folder, "ls cache") == programs));

    const json chain = service.control().call("filters.get", {{"stream", "main"}});
    CHECK(chain[1]["text"] == "${HOME}\n\");");
    CHECK(has(
        service.control().ask("filters.set", {{"stream", "main"}, {"filters", "custom=broken.cl"}})["error"]["message"],
        "broken.cl:2: "));
    for (const char* filters : {"custom=kept/mine.cl", "overlay=logo.png", "lut=gone.cube", "text=font=../a.ttf",
                                R"([{"type":"custom","file":"broken.cl"}])"}) {
        CHECK_MESSAGE(has(over_http("filters.set", {{"filters", filters}}), "over HTTP"), filters);
    }
    CHECK(service.control().call("filters.get", {{"stream", "main"}}) == chain);
    CHECK(has(over_http("filters.add", {{"filter", {{"type", "overlay"}, {"file", "kept/logo.png"}}}}), "result"));

    Control subscriber(folder);
    subscriber.call("subscribe");
    const json event = subscriber.next_message()["params"];
    CHECK(event["filter"] == "normalize");
    CHECK(event["result"]["maximum"] > 0.9);
    CHECK(subscriber.next_message()["params"]["frame"] == event["frame"].get<int>() + 1);
}

TEST_CASE("the manual's script follows a spot on a stream that has no output") {
    const Folder folder;
    const Service service(folder, R"({"streams": {"main": {"filters": "spot=threshold=0.9", "input": {"format": "lavfi",
"url": "color=black:s=100x80,drawbox=60:10:5:5:white:fill"}}}})");
    Process script(
        folder, "sed -n '/^```python/,/^```$/p' " VIDWEIR_SOURCE "/docs/measuring.md | grep -v '```' | python3 - >&2");
    wait_until([&] { return has(script.errors_so_far(), "\n"); });
    CHECK(has(script.errors_so_far(), " 12.5 -27.5\n"));
}

}  // namespace
}  // namespace vidweir::testing
