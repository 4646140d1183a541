#include <doctest/doctest.h>
#include <fmt/format.h>

#include <list>
#include <set>

#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

std::string serving(const json& input, const std::string& filters = "adjust") {
    return json{{"http", {{"listen", "127.0.0.1:0"}}},
                {"streams", {{"main", {{"input", input}, {"filters", filters}}}}}}
        .dump();
}

/// The top left pixel, as FFmpeg reads it from the service.
std::array<int, 3> colour_at(const Service& service, const std::string& file) {
    const std::string bytes =
        run(Folder(),
            fmt::format(
                "ffmpeg -v error -analyzeduration 1 -probesize 32 -i {} -frames:v 1 -f rawvideo -pix_fmt rgb24 -",
                service.url("streams/main/" + file)))
            .output;
    return {static_cast<uint8_t>(bytes.at(0)), static_cast<uint8_t>(bytes.at(1)), static_cast<uint8_t>(bytes.at(2))};
}

void check_colour(const Service& service, std::array<int, 3> expected) {
    for (const std::string file : {"snapshot.jpg", "stream.mjpg", "stream.mp4"}) {
        const std::array<int, 3> colour = colour_at(service, file);
        for (size_t index = 0; index < colour.size(); ++index) {
            CHECK_MESSAGE(std::abs(colour.at(index) - expected.at(index)) <= 4, file, " has ", colour.at(index));
        }
    }
}

double metric(const Service& service, const std::string& series) {
    const std::string text = fetch(service.url("metrics")).body;
    REQUIRE(has(text, "\n" + series + " "));
    return std::stod(text.substr(text.find("\n" + series + " ") + series.size() + 2));
}

double encodings(const Service& service) {
    return metric(service, R"(vidweir_stage_seconds_count{stream="main",stage="encode"})");
}

TEST_CASE("a still, MJPEG and MP4 show the filtered picture in its own colours, also after a file has ended") {
    const Folder folder;
    output_of(folder,
              "ffmpeg -v error -f lavfi -i color=0x20c040:s=322x182:d=0.5,format=rgb24 "
              "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 green.mp4");
    Service service(folder, serving({{"url", "green.mp4"}}, "crop=321:181"));
    service.await_state("ended");
    check_colour(service, {0x20, 0xc0, 0x40});
    service.control().call("filters.set", {{"stream", "main"}, {"filters", "invert"}});
    check_colour(service, {0xdf, 0x3f, 0xbf});
    CHECK(fetch(service.url("streams/main/snapshot.jpg")).type == "image/jpeg");
    CHECK(fetch(service.url("streams/main/stream.mp4"), "-I").type == "video/mp4");
    CHECK(fetch(service.url("streams/other/snapshot.jpg")).status == 404);
    CHECK(service.stop().status == 0);
}

TEST_CASE("a camera that is down shows no signal, and the service is ready all the same") {
    const Folder folder;
    const Service service(folder, serving({{"url", fmt::format("rtsp://127.0.0.1:{}/none", free_port())}}));
    check_colour(service, {32, 32, 32});
    CHECK(fetch(service.url("readyz")).status == 200);
    CHECK(metric(service, R"(vidweir_stream_state{stream="main",state="connecting"})") == 1);
}

TEST_CASE("pictures are encoded once for all viewers and only while there are any") {
    const Folder folder;
    Service service(folder, serving({{"url", "test:320x240"}}));
    service.await_more("/frames_out", 10);
    CHECK(encodings(service) == 0);
    const int64_t start = service.stats()["frames_out"];
    {
        std::list<RawClient> viewers;
        for (int count = 0; count < 5; ++count) {
            viewers.emplace_back(service.port(), "/streams/main/stream.mjpg");
        }
        for (int round = 0; round < 20; ++round) {
            for (RawClient& viewer : viewers) {
                CHECK(viewer.next_jpeg().starts_with("\xFF\xD8"));
            }
        }
        CHECK(metric(service, R"(vidweir_viewers{stream="main",codec="jpeg"})") == 5);
    }
    wait_until([&] { return service.stats()["viewers"] == 0; });
    service.await_more("/frames_out", 5);
    const double made = encodings(service);
    CHECK(made < 1.5 * (service.stats()["frames_out"].get<double>() - static_cast<double>(start)));
    service.await_more("/frames_out", 10);
    CHECK(encodings(service) == made);

    folder.write("metrics", fetch(service.url("metrics")).body);
    const Outcome verdict = run(folder, "promtool check metrics <metrics");
    CHECK_MESSAGE(verdict.status == 0, verdict.errors);
}

TEST_CASE("a stalled viewer skips whole pictures, holds up nobody, and is let go with its stream") {
    const Folder folder;
    Service service(folder, serving({{"url", "testsrc2=s=480x270:r=30,noise=alls=100:allf=t"}, {"format", "lavfi"}}));
    service.await_state("running");
    RawClient stalled_jpeg(service.port(), "/streams/main/stream.mjpg");
    RawClient stalled_video(service.port(), "/streams/main/stream.mp4");
    RawClient keen(service.port(), "/streams/main/stream.mjpg");
    std::set<std::string> seen;
    while (seen.size() < 100) {
        seen.insert(keen.next_jpeg());
    }
    int old = 0;
    for (int count = 0; count < 30; ++count) {
        const std::string picture = stalled_jpeg.next_jpeg();
        CHECK(picture.ends_with("\xFF\xD9"));
        old += seen.contains(picture) ? 1 : 0;
    }
    CHECK(old < 20);

    stalled_video.take_through("\r\n\r\n");
    std::string video;
    const auto watch_on = [&] {
        for (int fragment = 0; fragment < 45; ++fragment) {
            video += stalled_video.take_through("moof");
        }
        folder.write("seen.mp4", video.substr(0, video.size() - 8));
        return output_of(folder, "ffprobe -v error -show_entries frame=pts_time,width -of csv=p=0 seen.mp4");
    };
    CHECK(watch_on().starts_with("0.000000,480"));
    // The viewer stays through a change of size too. Pictures of the old size pile up while the change compiles.
    service.control().call("filters.set", {{"stream", "main"}, {"filters", "crop=320:240"}});
    wait_until([&] { return watch_on().ends_with(",320"); });
    CHECK(run(folder, "ffmpeg -v error -i seen.mp4 -f null -").errors == "");

    service.control().call("streams.remove", {{"name", "main"}});
    CHECK_THROWS(keen.take_through("what no picture holds"));
}

TEST_CASE("connections, headers and bodies past their limits are refused, and idle connections make way") {
    const Folder folder;
    const Service service(folder, serving({{"url", "test:32x32"}}));
    const int port = service.port();
    CHECK(fetch(service.url("healthz"), "-H 'X-Long: " + std::string(20000, 'a') + "'").status == 431);
    CHECK(post(service.url("rpc"), std::string(size_t{1} << 20U, 'a')).status == 413);
    CHECK(fetch(service.url("metrics"), "-X DELETE").status == 405);
    CHECK(RawClient(port, "/ nonsense").take(12) == "HTTP/1.1 400");

    std::list<Descriptor> idle;
    std::list<RawClient> viewers;
    while (idle.size() < 520) {
        idle.emplace_back(connect_to(port));
    }
    CHECK(fetch(service.url("healthz")).status == 200);
    // Silence is given a deadline.
    CHECK(idle.back().receive().empty());
    idle.clear();
    while (viewers.size() < 512) {
        CHECK(viewers.emplace_back(port, "/streams/main/stream.mjpg").take(12) == "HTTP/1.1 200");
    }
    CHECK(fetch(service.url("healthz")).status == 503);
    viewers.pop_back();
    wait_until([&] { return fetch(service.url("healthz")).status == 200; });
}

}  // namespace
}  // namespace vidweir::testing
