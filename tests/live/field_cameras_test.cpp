// What cameras and networks do in the field.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <csignal>

#include "tests/rig/clips.hpp"
#include "tests/rig/peers.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

std::string recording_of(const json& input) {
    return json{{"streams", {{"main", {{"input", input}, {"outputs", {{{"url", "out.nut"}, {"codec", "rawvideo"}}}}}}}}}
        .dump();
}

TEST_CASE("after loss, a stream shows only pictures that the camera sent") {
    for (const char* coding : {"libx264 -x264-params slices=1", "libx264 -x264-params slices=3",
                               "libx265 -x265-params log-level=none:open-gop=0"}) {
        INFO(std::string(coding));
        const Folder folder;
        output_of(folder, fmt::format("ffmpeg -v error -f lavfi -i testsrc2=s=320x240:r=30:d=2,noise=alls=20:allf=t "
                                      "-preset ultrafast -tune zerolatency -g 6 -c:v {} whole.ts",
                                      coding));
        // A datagram's worth here and there.
        std::string bytes = folder.read("whole.ts");
        const size_t packets = bytes.size() / 188;
        for (const size_t share : {83, 61, 44, 20}) {
            bytes.erase(packets * share / 100 * 188, size_t{7} * 188);
        }
        folder.write("lossy.ts", bytes);
        Service service(folder, recording_of({{"url", "lossy.ts"}}));
        service.await_state("ended");
        const json stats = service.stats();
        CHECK((stats["frames_damaged"] >= 3 && stats["frames_in"] >= 30));
        REQUIRE(service.stop().status == 0);
        CHECK(output_of(folder,
                        "sums() { ffmpeg -v error -i $1 -fps_mode passthrough -f framemd5 - | awk '!/^#/ { print $NF "
                        "}' | sort -u; }; comm -13 <(sums whole.ts) <(sums out.nut)") == "");
        CHECK(has(run(folder, "vidweir convert lossy.ts out.mkv").errors, "is damaged"));
    }
}

TEST_CASE("a camera is joined long before its next keyframe, and followed to another codec") {
    const Folder folder;
    const std::string url = fmt::format("udp://127.0.0.1:{}", free_port());
    Service service(folder, recording_of({{"url", url}, {"timeout_seconds", 0.7}}));
    std::optional<Process> camera(std::in_place, folder,
                                  camera_command("-g 90 -bsf:v 'noise=drop=eq(n\\,0)' -f mpegts " + url, true));
    service.await_more("/frames_out", 5);
    CHECK(service.stats()["input"]["width"] == 320);
    // The second is sending before the first stops, so the line is never silent.
    const Process other(
        folder,
        camera_command("-c:v libx265 -x265-params log-level=none -s 160x120 -progress progress -f mpegts " + url));
    wait_until([&] { return has(folder.read("progress"), "frame="); });
    camera.reset();
    wait_until([&] { return service.stats()["input"]["width"] == 160; });
    REQUIRE(service.stop().status == 0);
    CHECK(probe(folder, "out.nut", "width,height") == "320,240");
}

TEST_CASE("frames that come in a burst are not lost to the queues") {
    const Folder folder;
    output_of(folder, "mkfifo device");
    Service service(folder, recording_of({{"url", "device"}, {"format", "yuv4mpegpipe"}, {"timeout_seconds", 60}}));
    const Process camera(folder, R"(exec >device; echo YUV4MPEG2 W16 H16 F25:1 Cmono
frame() { printf 'FRAME\n%256s' ''; }
until [ -e burst ]; do frame; sleep 0.04; done
for each in {1..100}; do frame; done; exec sleep 60)");
    service.await_more("/frames_out", 5);
    const json before = service.stats();
    folder.write("burst", "");
    wait_until([&] { return service.stats()["frames_in"] >= before["frames_in"].get<int>() + 100; });
    // A busy machine may still lose some, but not nearly all.
    CHECK(service.stats()["frames_dropped"] < before["frames_dropped"].get<int>() + 40);
}

TEST_CASE("a device that is unplugged is let go of, and opened afresh when it is back") {
    const Folder folder;
    Service service(folder, recording_of({{"url", "device"}, {"format", "yuv4mpegpipe"}}));
    for (int round = 0; round < 2; ++round) {
        {
            const Process camera(
                folder,
                "mkfifo device; exec ffmpeg -v error -y -re -f lavfi -i testsrc2=s=64x48 -f yuv4mpegpipe device");
            service.await_more("/frames_out", 3);
            std::filesystem::remove(folder.path() / "device");
        }
        wait_until([&] { return has(service.stats().value("error", ""), "No such file"); });
        CHECK(run(folder, fmt::format("ls -l /proc/{}/fd | grep -c /device", service.process().id())).output == "0\n");
    }
    CHECK(service.stats()["reconnects"] == 1);
}

TEST_CASE("a slow filter leaves no backlog behind") {
    const Folder folder;
    const std::string url = fmt::format("udp://127.0.0.1:{}", free_port());
    const Process camera(folder, camera_command("-f mpegts " + url));
    Service service(folder, recording_of({{"url", url}}));
    service.await_more("/frames_out", 5);
    service.control().call("filters.set",
                           {{"stream", "main"}, {"filters", "scale=8000:6000,blur=8,median=2,scale=320:240"}});
    const auto waiting = [](const json& stats) {
        return stats["frames_in"].get<int>() - stats["frames_out"].get<int>() - stats["frames_dropped"].get<int>();
    };
    // Decoding goes on at the camera's rate, and what cannot be filtered is dropped, not kept.
    const int before = service.stats()["frames_in"];
    wait_until([&] {
        const json stats = service.stats();
        CHECK(waiting(stats) <= 4);
        return stats["frames_in"] > before + 45;
    });
    service.control().call("filters.set", {{"stream", "main"}, {"filters", ""}});
    service.await_more("/frames_out", 5);
    CHECK(waiting(service.stats()) <= 4);
}

TEST_CASE("a job times HTTP MJPEG by its arrival, gives up on a silent camera, and keeps what it has") {
    const Folder folder;
    const int port = free_port();
    const std::string url = fmt::format("http://127.0.0.1:{}/video", port);
    const Process camera(folder,
                         "exec ffmpeg -v error -f lavfi -i testsrc2=s=160x120:r=5 -vf realtime -c:v mjpeg -threads 1 "
                         "-flush_packets 1 -f mpjpeg -listen 1 " +
                             url);
    wait_until([&] { return !run(folder, fmt::format("ss -Htln sport = {}", port)).output.empty(); });
    Process job(folder, "exec vidweir convert " + url + " out.mkv --timeout 2");
    wait_until([&] { return run(folder, "ls .vidweir-*/out.mkv").status == 0; });
    output_of(folder, "sleep 2");
    camera.signal(SIGSTOP);
    const Outcome outcome = job.wait();
    CHECK(outcome.status == 1);
    CHECK_MESSAGE(has(outcome.errors, "it sent nothing for 2 s; those are kept in 'out.mkv'"), outcome.errors);
    const double seconds =
        std::stod(output_of(folder, "ffprobe -v error -show_entries format=duration -of csv=p=0 out.mkv"));
    CHECK(std::stod(probe(folder, "out.mkv", "nb_read_frames")) / seconds < 12);

    const Listener silent;
    CHECK(has(
        run(folder, fmt::format("vidweir convert rtsp://127.0.0.1:{}/a none.mkv --timeout 0.2", silent.port())).errors,
        "sent nothing for 0.2 s"));
}

}  // namespace
}  // namespace vidweir::testing
