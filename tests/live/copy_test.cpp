#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/rig/clips.hpp"
#include "tests/rig/peers.hpp"
#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

json copying_stream(const std::string& input, const std::vector<std::string>& urls) {
    json stream{{"input", {{"url", input}}}};
    for (const std::string& url : urls) {
        stream["outputs"].push_back({{"url", url}, {"codec", "copy"}});
    }
    return stream;
}

/// A line for each picture, in the order of showing.
std::string picture_sums(const Folder& folder, const std::string& file) {
    return output_of(folder, "ffmpeg -v error -i " + file +
                                 " -an -fps_mode passthrough -f framemd5 - 2>&1 | awk '!/^#/ { print $NF }'");
}

TEST_CASE("a copy has the file's own pictures, sound and rotation in any container, whatever the stream's filters") {
    const Folder folder;
    make_clip(folder, "plain.mp4", "-f lavfi -i sine=d=1 -c:v libx264 -bf 2 -g 5");
    make_clip(folder, "hevc.ts", "-c:v libx265 -x265-params log-level=none");
    make_clip(folder, "jpeg.avi", "-c:v mjpeg");
    output_of(folder, "ffmpeg -v error -i plain.mp4 -c copy -metadata:s:v rotate=90 turned.mp4");
    const std::map<std::string, std::vector<std::string>> copies{
        {"plain.mp4", {"a.mp4", "a.mkv", "a.ts", "a.flv", "a.m3u8"}},
        {"hevc.ts", {"b.mp4", "b.mkv"}},
        {"jpeg.avi", {"c.mkv"}},
        {"turned.mp4", {"d.mp4"}}};
    json configuration;
    for (const auto& [input, outputs] : copies) {
        (configuration["streams"][input] = copying_stream(input, outputs))["filters"] = "invert";
    }
    Service service(folder, configuration.dump());
    for (const auto& copy : copies) {
        service.await_state("ended", copy.first);
    }
    REQUIRE(service.stop().status == 0);
    for (const auto& [input, outputs] : copies) {
        for (const std::string& output : outputs) {
            CHECK_MESSAGE(picture_sums(folder, output) == picture_sums(folder, input), output);
        }
    }
    CHECK(std::stoi(probe(folder, "a.mkv", "nb_read_frames", "a")) > 40);
}

TEST_CASE("a copy goes on in a new file where a transport stream changes its codec") {
    const Folder folder;
    make_clip(folder, "a.ts", "-c:v libx264 -bf 2");
    make_clip(folder, "b.ts", "-c:v libx265 -x265-params log-level=none");
    folder.write("joined.ts", folder.read("a.ts") + folder.read("b.ts"));
    Service service(folder, json{{"streams", {{"main", copying_stream("joined.ts", {"take.mp4"})}}}}.dump());
    service.await_state("ended");
    REQUIRE(service.stop().status == 0);
    CHECK(picture_sums(folder, "take.mp4") == picture_sums(folder, "a.ts"));
    CHECK(picture_sums(folder, "take-1.mp4") == picture_sums(folder, "b.ts"));
}

TEST_CASE("a camera that is only copied is not decoded until someone looks, and its recording follows it") {
    if (!has_mediamtx()) {
        MESSAGE("SKIPPED: MediaMTX is not installed");
        return;
    }
    const Folder folder;
    const Relay relay;
    // Black for the first second, and white with some movement from then on.
    output_of(folder,
              "ffmpeg -v error -f lavfi -i \"color=s=160x120:r=30:d=30,geq='if(lt(T,1),16,235-mod(N+X,9))':128:128\" "
              "-c:v libx264 -preset veryfast -bf 2 -g 20 in.mp4");
    const std::string publish = "-rtsp_transport tcp -f rtsp " + relay.rtsp("camera");
    Service service(folder,
                    json{{"http", {{"listen", "127.0.0.1:0"}}},
                         {"streams", {{"main", copying_stream(relay.rtsp("camera"), {"take.mp4", relay.rtsp("out")})}}}}
                        .dump());
    std::optional<Process> camera(std::in_place, folder, "exec ffmpeg -v error -re -i in.mp4 -c copy " + publish);
    service.await_more("/frames_out", 30);
    const auto decoded = [&] {
        return output_of(folder, "curl -s " + service.url("metrics") + " | grep '_count.*decode'");
    };
    const std::string before = decoded();
    service.await_more("/frames_out", 45);
    CHECK(decoded() == before);
    folder.write("still.jpg", fetch(service.url("streams/main/snapshot.jpg")).body);
    CHECK(static_cast<uint8_t>(output_of(folder, "ffmpeg -v error -i still.jpg -pix_fmt gray -f rawvideo -").at(0)) >
          200);
    CHECK(output_of(
              folder,
              "ffprobe -v error -rtsp_transport tcp -analyzeduration 1000000 -show_entries stream=width -of csv=p=0 " +
                  relay.rtsp("out") + " 2>/dev/null") == "160");

    camera.emplace(folder, camera_command(publish, true));
    wait_until([&] { return service.stats()["input"]["width"] == 320; });
    service.await_more("/outputs/0/frames_written", 30);
    REQUIRE(service.stop().status == 0);
    // The last few may lack those that were to come between them.
    const std::string kept = picture_sums(folder, "take.mp4");
    constexpr size_t line = 33;
    REQUIRE(kept.size() > 70 * line);
    CHECK(has(picture_sums(folder, "in.mp4"), kept.substr(0, kept.size() - 4 * line)));
    const std::string gaps =
        "ffprobe -v error -show_entries frame=pts_time -of csv=p=0 take.mp4 | grep -o '^[0-9.]\\+' | head -n -4 | "
        "awk 'NR > 8 && ($1 - last < 0.03 || $1 - last > 0.037) { print } { last = $1 }'";
    CHECK(output_of(folder, gaps) == "");
    CHECK(probe(folder, "take-1.mp4", "width") == "320");
    CHECK(probe(folder, "take-1.mp4", "codec_name", "a") == "aac");
}

TEST_CASE("a copy and a mask refuse each other, and a copy takes nothing that would change it") {
    const Folder folder;
    json configuration{{"streams",
                        {{"main", copying_stream("none.mp4", {"a.mp4"})},
                         {"masked", {{"input", {{"url", "none.mp4"}}}, {"filters", "mask=0:0:9:9"}}}}}};
    Service service(folder, configuration.dump());
    const auto refusal = [&](const char* method, const json& parameters) {
        return service.control().ask(method, parameters).at("error").dump();
    };
    CHECK(has(refusal("filters.add", {{"stream", "main"}, {"filter", {{"type", "mask"}}}}),
              "what the mask 'mask' hides"));
    CHECK(has(refusal("outputs.add", {{"stream", "masked"}, {"output", {{"url", "b.mp4"}, {"codec", "copy"}}}}),
              "what the mask 'mask' hides"));
    CHECK(
        has(refusal("outputs.add", {{"stream", "main"}, {"output", {{"url", "b.mp4"}, {"codec", "copy"}, {"fps", 1}}}}),
            "fps: an output that copies"));
    CHECK(has(run(folder, "vidweir convert none.mp4 c.mp4 --codec copy").errors, "vidweir serve"));
}

}  // namespace
}  // namespace vidweir::testing
