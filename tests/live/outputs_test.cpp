#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/rig/peers.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

std::string pattern_to(const std::string& outputs, const std::string& size = "160x120") {
    return fmt::format(R"({{"streams": {{"main": {{"input": {{"url": "test:{}"}}, "outputs": [{}]}}}}}})", size,
                       outputs);
}

int frames_in(const Folder& folder, const std::string& name) {
    return std::stoi(probe(folder, name, "nb_read_frames"));
}

TEST_CASE("outputs share an encoder, have their own rates and filters, and follow a new size where they can") {
    const Folder folder;
    Service service(
        folder,
        pattern_to(
            R"({"url": "a.mp4"}, {"url": "b.ts"}, {"url": "c.mkv", "fps": 5, "filters": "scale=40:30"}, {"url": "hls/live.m3u8"})"));
    service.await_more("/frames_out", 45);
    const json outputs = service.stats()["outputs"];
    CHECK((outputs[0]["encoder"] == outputs[1]["encoder"] && outputs[0]["encoder"] != outputs[2]["encoder"]));
    service.control().call("filters.set", {{"stream", "main"}, {"filters", "crop=60:120,invert"}});
    service.await_more("/frames_out", 15);
    CHECK(service.stats()["frames_dropped"] == 0);
    REQUIRE(service.stop().status == 0);

    const auto widths = [&](const char* name) {
        return output_of(
            folder,
            fmt::format("ffprobe -v error -show_entries frame=width -of csv=p=0 {} | grep -o '^[0-9]*' | uniq | xargs",
                        name));
    };
    CHECK(widths("a.mp4") == "160");
    CHECK(widths("b.ts") == "160 60");
    CHECK(widths("c.mkv") == "40");
    CHECK(frames_in(folder, "a.mp4") == frames_in(folder, "b.ts"));
    CHECK(std::abs(frames_in(folder, "c.mkv") - frames_in(folder, "a.mp4") / 6) <= 2);
    CHECK(frames_in(folder, "hls/live.m3u8") >= 30);
    // The narrower picture keeps its shape, between black bars.
    const std::string edge = output_of(
        folder, "ffmpeg -v error -i a.mp4 -vf crop=32:120:0:0,scale=1:1,format=gray -f rawvideo - | tail -c 1");
    CHECK(static_cast<uint8_t>(edge.at(0)) < 4);
    CHECK(output_of(folder,
                    "ffprobe -v error -show_entries packet=flags -of csv=p=0 a.mp4 | grep -n K | head -2 | cut -d: -f1 "
                    "| xargs") == "1 31");
}

TEST_CASE("an output that followed a new size can rejoin the encoder that it left") {
    const Folder folder;
    Service service(folder, pattern_to(R"({"url": "keeps.mp4"}, {"url": "follows.ts"})"));
    for (const char* chain : {"", "scale=80:60", ""}) {
        service.control().call("filters.set", {{"stream", "main"}, {"filters", chain}});
        service.await_more("/frames_out", 15);
    }
    REQUIRE(service.stop().status == 0);
    CHECK(frames_in(folder, "follows.ts") == frames_in(folder, "keeps.mp4"));
}

TEST_CASE("a recording survives SIGKILL, and a restart never overwrites it") {
    const Folder folder;
    const std::string configuration = pattern_to(R"({"url": "take.mp4"}, {"url": "take.mkv"})");
    Service(folder, configuration).await_more("/outputs/0/frames_written", 100);
    const std::string first = folder.read("take.mp4");
    CHECK(frames_in(folder, "take.mp4") >= 100 - 60);
    CHECK(frames_in(folder, "take.mkv") >= 100 - 60);

    Service second(folder, configuration);
    second.await_more("/outputs/0/frames_written", 5);
    CHECK(second.stop().status == 0);
    CHECK((folder.read("take.mp4") == first));
    CHECK(frames_in(folder, "take-1.mp4") >= 5);
}

TEST_CASE("retention removes this output's old segments, also after a restart, and nothing else") {
    const Folder folder;
    const std::string configuration =
        pattern_to(R"({"url": "keep/%Y-%H%M%S.mp4", "segment_seconds": 1, "keep_hours": 1})");
    const auto record = [&](int frames) {
        Service service(folder, configuration);
        service.await_more("/outputs/0/frames_written", frames);
        REQUIRE(service.stop().status == 0);
    };
    record(65);
    const std::string first = output_of(folder, "ls -tr keep | sed -n 1p");
    const std::string second = output_of(folder, "ls -tr keep | sed -n 2p");
    CHECK(probe(folder, "keep/" + second, "start_time,nb_read_frames") == "0.000000,30");
    // One is a stranger that only looks like ours, and one was replaced by its owner.
    output_of(
        folder,
        fmt::format("cd keep; echo mine > 2000-000000.mp4; echo mine > new; mv new {}; touch -d yesterday *", first));
    record(5);
    CHECK(output_of(folder, "cd keep; find * -mmin +60 | sort | xargs") == "2000-000000.mp4 " + first);
    CHECK(output_of(folder, "cd keep; find * -mmin -60 | wc -l") != "0");
}

TEST_CASE("a stalled, dead or full output drops only its own frames, and does not hold up a stop") {
    const Folder folder;
    const Listener stalled;
    const int dead = free_port();
    Service service(
        folder,
        pattern_to(
            fmt::format(
                R"({{"url": "good.mkv"}}, {{"url": "tcp://127.0.0.1:{}", "format": "nut", "codec": "rawvideo", "timeout_seconds": 60}},
        {{"url": "tcp://127.0.0.1:{}"}}, {{"url": "/dev/full"}}, {{"url": "fifo.ts"}})",
                stalled.port(), dead),
            "640x360"),
        "mkfifo fifo.ts");
    service.await_more("/outputs/1/frames_dropped", 1);
    CHECK(service.stats()["outputs"][2]["state"] == "reconnecting");
    CHECK(service.stats()["outputs"][3]["error"].get<std::string>().contains("free some space"));
    output_of(folder,
              fmt::format("ffmpeg -v error -analyzeduration 100000 -i 'tcp://127.0.0.1:{}?listen' -frames:v 5 got.mkv",
                          dead));
    const json stats = service.stats();
    const Outcome outcome = service.stop();
    CHECK(outcome.status == 0);
    CHECK(!outcome.errors.contains("stuck"));
    CHECK(stats["outputs"][0]["frames_dropped"] == 0);
    CHECK(frames_in(folder, "good.mkv") >= stats["frames_out"]);
}

TEST_CASE("audio stays in step across the laps of a looped file") {
    const Folder folder;
    // A flash and a beep, together, half a second into each lap.
    output_of(folder,
              "ffmpeg -v error -f lavfi -i \"color=black:s=64x48:r=10:d=1,geq=lum='255*eq(N,5)':cb=128:cr=128\" "
              "-f lavfi -i \"aevalsrc='sin(2000*t)*between(t,0.5,0.6)':s=8000:d=1\" -c:a pcm_mulaw in.mkv");
    Service service(
        folder,
        R"({"streams": {"main": {"input": {"url": "in.mkv", "loop": true}, "outputs": [{"url": "out.mp4"}]}}})");
    service.await_more("/frames_out", 30);
    REQUIRE(service.stop().status == 0);
    const auto third = [&](const std::string& detector, const std::string& mark) {
        return std::stod(output_of(
            folder,
            fmt::format("ffmpeg -copyts -i out.mp4 {} -f null - 2>&1 | grep -o '{}: *[0-9.]*' | sed -n '3s/.*://p'",
                        detector, mark)));
    };
    const double flash = third("-vf blackdetect=d=0.1", "black_end");
    CHECK(flash == doctest::Approx(2.5).epsilon(0.05));
    CHECK(std::abs(third("-af silencedetect=n=0.1:d=0.2", "silence_end") - flash) < 0.04);
}

TEST_CASE("with too little CPU, the stream of lower priority gives way and says so") {
    const Folder folder;
    Service service(folder, R"({"device": "cpu", "streams": {"low": {"input": {"url": "test:160x120"}},
        "main": {"priority": 1, "input": {"url": "test:160x120"}, "filters": "scale=8000:6000,blur=8,scale=160:120",
                 "outputs": [{"url": "none", "format": "null", "codec": "rawvideo"}]}}})",
                    "taskset -cp $(taskset -cp $$ | grep -o '[0-9]*$') $$ >/dev/null");
    wait_until([&] { return service.stats("low")["share"] < 0.5 && service.stats()["overloaded"] == true; });
    CHECK(service.stats()["share"] == 1);
    CHECK(service.process().errors_so_far().find(
              "low: overloaded, so frames are dropped for streams of higher priority") != std::string::npos);
    service.control().call("filters.set", {{"stream", "main"}, {"filters", ""}});
    wait_until([&] { return service.stats("low")["share"] == 1; });
    CHECK(service.stats("low")["frames_dropped"] > 0);
}

}  // namespace
}  // namespace vidweir::testing
