#include <doctest/doctest.h>
#include <fmt/format.h>

#include <csignal>

#include "tests/rig/peers.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

bool can_relay() {
    if (!has_mediamtx()) {
        MESSAGE("SKIPPED: MediaMTX is not installed");
    }
    return has_mediamtx();
}

std::string publish_to(const Relay& relay, const std::string& path) {
    return "-rtsp_transport tcp -f rtsp " + relay.rtsp(path);
}

std::string one_stream(const json& input, const json& outputs) {
    return json{{"streams", {{"main", {{"input", input}, {"outputs", outputs}}}}}}.dump();
}

TEST_CASE("outputs stay open while an RTSP camera is down, silent, and back at another size") {
    if (!can_relay()) {
        return;
    }
    const Folder folder;
    Relay relay;
    Service service(folder, one_stream({{"url", relay.rtsp("camera")}, {"timeout_seconds", 1.5}},
                                       {{{"url", "take.mkv"}}, {{"url", relay.rtsp("out")}}}));
    relay.await_publication("out");
    CHECK(service.stats()["state"] == "connecting");
    CHECK(folder.names() == std::vector<std::string>{"config.json", "vidweir.sock"});

    std::optional<Process> camera(std::in_place, folder, camera_command(publish_to(relay, "camera"), true));
    service.await_more("/frames_out", 60);
    camera->signal(SIGSTOP);
    service.await_state("reconnecting");
    service.await_more("/frames_filled", 15);
    camera.emplace(folder, camera_command("-s 160x120 " + publish_to(relay, "camera"), true));
    service.await_state("running");
    service.await_more("/frames_out", 15);
    const json stats = service.stats();
    CHECK((stats["reconnects"] == 1 && stats["frames_damaged"] == 0 && stats["input"]["width"] == 160));
    CHECK(stats["outputs"][0]["encoder"] == stats["outputs"][1]["encoder"]);
    CHECK(relay.publications("out") == 2);

    relay.kill();
    relay.start();
    relay.await_publication("out");
    REQUIRE(service.stop().status == 0);
    CHECK(probe(folder, "take.mkv", "width,height") == "320,240");
    CHECK(std::stoi(probe(folder, "take.mkv", "nb_read_frames", "a")) > 60);
    CHECK(output_of(folder, "ffmpeg -v error -i take.mkv -vn -f null - 2>&1 | grep -v monoton || true") == "");
    const std::string times =
        "ffprobe -v error -select_streams v -show_entries packet=pts_time -of csv=p=0 take.mkv | tr -d , | grep .";
    CHECK(output_of(folder, times + " | awk 'NR > 1 && ($1 <= last || $1 > last + 3) { print } { last = $1 }'") == "");
}

TEST_CASE("RTSP frames that are taken early are whole, however they are sliced") {
    if (!can_relay()) {
        return;
    }
    const Relay relay;
    for (const char* slicing : {"slices=1", "slices=3", "slice-max-size=2500"}) {
        const Folder folder;
        const std::string path = fmt::format("camera{}", std::string(slicing).back());
        output_of(folder, fmt::format("ffmpeg -v error -f lavfi -i testsrc2=s=320x240:r=30:d=1,noise=alls=20:allf=t "
                                      "-c:v libx264 -preset ultrafast "
                                      "-tune zerolatency -threads 1 -g 10 -x264-params {} in.mp4",
                                      slicing));
        const Process camera(folder,
                             "exec ffmpeg -v error -re -stream_loop -1 -i in.mp4 -c copy " + publish_to(relay, path));
        relay.await_publication(path);
        Service service(folder, one_stream({{"url", relay.rtsp(path)}}, {{{"url", "out.nut"}, {"codec", "rawvideo"}}}));
        service.await_more("/frames_out", 60);
        CHECK(service.stats()["frames_damaged"] == 0);
        REQUIRE(service.stop().status == 0);
        const std::string sums =
            "sums() { ffmpeg -v error -i $1 -fps_mode passthrough -f framemd5 - | awk '!/^#/ { print $NF }' | sort -u; "
            "}; ";
        CHECK_MESSAGE(output_of(folder, sums + "comm -3 <(sums in.mp4) <(sums out.nut)") == "", slicing);
    }
}

TEST_CASE("RTMP, SRT, UDP and HLS go out and come in") {
    if (!can_relay()) {
        return;
    }
    const Folder folder;
    const Relay relay;
    const int web = free_port();
    const std::string udp = fmt::format("udp://127.0.0.1:{}", free_port());
    const Process server(folder, fmt::format("exec /usr/bin/python3 -m http.server --bind 127.0.0.1 {}", web));
    const Process camera(folder, camera_command(publish_to(relay, "camera"), true));
    relay.await_publication("camera");
    Service service(folder, one_stream({{"url", relay.rtsp("camera")}}, {{{"url", relay.rtmp("live/a")}},
                                                                         {{"url", relay.srt("publish", "b")}},
                                                                         {{"url", udp}},
                                                                         {{"url", "live.m3u8"}}}));
    service.await_more("/frames_out", 30);
    const std::map<std::string, std::string> inputs{{"rtmp", relay.rtmp("live/a")},
                                                    {"srt", relay.srt("read", "b")},
                                                    {"udp", udp},
                                                    {"hls", fmt::format("http://127.0.0.1:{}/live.m3u8", web)}};
    for (const auto& [name, url] : inputs) {
        service.control().call("streams.add",
                               {{"name", name}, {"input", {{"url", url}}}, {"outputs", {{{"url", name + ".mp4"}}}}});
    }
    for (const auto& input : inputs) {
        INFO(input.first);
        service.await_more("/frames_out", 20, input.first);
        service.control().call("streams.remove", {{"name", input.first}});
        CHECK(probe(folder, input.first + ".mp4", "width,height") == "320,240");
        CHECK(probe(folder, input.first + ".mp4", "codec_name", "a") == "aac");
    }
}

TEST_CASE("HTTP MJPEG is timed by its arrival") {
    const Folder folder;
    const std::string url = fmt::format("http://127.0.0.1:{}/video", free_port());
    const Process camera(folder,
                         "exec ffmpeg -v error -f lavfi -i testsrc2=s=160x120:r=5 -vf realtime -c:v mjpeg -threads 1 "
                         "-flush_packets 1 -f mpjpeg -listen 1 " +
                             url);
    Service service(folder, one_stream({{"url", url}}, {{{"url", "out.mkv"}}}));
    service.await_more("/frames_out", 15);
    REQUIRE(service.stop().status == 0);
    CHECK(std::stod(output_of(folder, "ffprobe -v error -show_entries format=duration -of csv=p=0 out.mkv")) > 2);
}

TEST_CASE("a password with any signs in it works, and no secret shows in a log or a reply") {
    if (!can_relay()) {
        return;
    }
    const Folder folder;
    const std::string password = "s3c#r@e/t?x%41";
    const Relay relay(password);
    const Listener silent;
    const Process camera(folder, camera_command(publish_to(relay, "camera")));
    json configuration =
        json::parse(one_stream({{"url", relay.rtsp("camera")}, {"user", "viewer"}, {"password", password}},
                               {{{"url", fmt::format("rtmp://127.0.0.1:{}/live/s3cKey123", free_port())}}}));
    configuration["streams"]["silent"]["input"] = {
        {"url", fmt::format("http://me:s3cWord@127.0.0.1:{}/${{KEY}}?token=s3cToken", silent.port())},
        {"timeout_seconds", 0.5}};
    folder.write("config.json", configuration.dump());
    Process process(folder, "KEY=s3cPath exec vidweir serve --verbose config.json");
    Control control(folder);
    wait_until([&] {
        return control.call("stats", {{"stream", "main"}})["frames_out"] > 5 &&
               control.call("streams.list")[1].contains("error");
    });
    const Outcome job = run(
        folder, fmt::format("VIDWEIR_USER=viewer VIDWEIR_PASSWORD='{}' vidweir --verbose convert {} job.mkv --frames 2",
                            password, relay.rtsp("camera")));
    CHECK_MESSAGE((job.status == 0 && !has(job.errors, "s3c")), job.errors);
    const std::string replies =
        control.call("streams.list").dump() + control.call("config.get").dump() +
        control.ask("outputs.add", {{"stream", "main"}, {"output", {{"url", "ftp://me:s3cOther@127.0.0.1/x"}}}}).dump();
    process.signal(SIGTERM);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 0);
    CHECK(replies.contains("sent no video for 0.5 s"));
    CHECK_MESSAGE((replies + outcome.errors).find("s3c") == std::string::npos, replies, outcome.errors);
}

}  // namespace
}  // namespace vidweir::testing
