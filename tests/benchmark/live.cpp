#include "tests/benchmark/live.hpp"

#include <fmt/format.h>

#include "tests/benchmark/rtp_tap.hpp"

namespace vidweir::benchmark {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using testing::Folder;
using testing::output_of;
using testing::Process;
using testing::Relay;
using testing::Service;

json stream_from(const std::string& input, const std::string& output) {
    return {{"input", {{"url", input}}}, {"filters", camera_chain}, {"outputs", {{{"url", output}}}}};
}

std::string configuration_of(const Venue& venue, const json& stream) {
    return json{{"device", std::to_string(venue.device()->description().index)}, {"streams", {{"main", stream}}}}
        .dump();
}

/// Of all its threads, also those that have ended.
double cpu_seconds_of(const Process& process) {
    clockid_t clock{};
    timespec time{};
    clock_getcpuclockid(process.id(), &clock);
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// `command` has {0} and {1} for the addresses in and out.
void measure_delay(const Venue& venue, const Relay& relay, const std::string& name, const std::string& command) {
    RtpTap in(relay.rtsp_port());
    RtpTap out(relay.rtsp_port());
    const auto through = [](const RtpTap& tap, const std::string& path) {
        return fmt::format("rtsp://127.0.0.1:{}/{}", tap.port(), path);
    };
    double load = 0;
    double megabytes = 0;
    {
        const Process process(venue.folder,
                              fmt::format(fmt::runtime(command), through(in, "camera"), through(out, "out")));
        std::this_thread::sleep_for(8s);
        load = percent_of_a_core(process, 16s);
        megabytes = process.holdings().megabytes;
    }
    std::vector<double> delays = delays_between(in.finish(), out.finish());
    std::ranges::sort(delays);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.0f}% | {:.0f} |\n", name, delays.at(delays.size() / 2),
               delays.at(delays.size() * 99 / 100), load, megabytes);
    static_cast<void>(std::fflush(stdout));
}

void measure_delays(const Venue& venue, const Relay& relay) {
    fmt::print(
        "\n| program | median delay, ms | p99, ms | of a core | own memory, MB |\n| --- | --- | --- | --- | --- |\n");
    measure_delay(venue, relay, "vidweir",
                  fmt::format("exec vidweir serve --device {} --input {{0}} --filters {} --output {{1}}",
                              venue.device()->description().index, camera_chain));
    measure_delay(
        venue, relay, "FFmpeg",
        fmt::format(
            "exec {} -v error -fflags nobuffer -flags low_delay -thread_type slice -analyzeduration 500000 "
            "-rtsp_transport tcp -i {{0}} -vf {} "
            "-fps_mode passthrough -c:v libx264 -preset ultrafast -tune zerolatency -g 30 -flush_packets 1 -muxdelay 0 "
            "-rtsp_transport tcp -f rtsp {{1}}",
            venue.ffmpeg, ffmpeg_camera_chain));
    // Its only blur works on AYUV and cannot keep up, so it is let off with scaling and contrast.
    measure_delay(venue, relay, "GStreamer, without blur and unsharp",
                  "exec gst-launch-1.0 -q rtspsrc location={0} protocols=tcp latency=0 ! rtph264depay ! avdec_h264 "
                  "thread-type=slice ! "
                  "videoscale method=catrom ! video/x-raw,width=1280,height=720 ! videobalance contrast=1.2 ! x264enc "
                  "speed-preset=ultrafast "
                  "tune=zerolatency pass=qual quantizer=23 bitrate=50000 key-int-max=30 ! rtspclientsink location={1} "
                  "protocols=tcp latency=0");
}

void measure_changes(const Venue& venue, const Relay& relay) {
    const Folder folder;
    Service service(folder, configuration_of(venue, stream_from(relay.rtsp("camera"), relay.rtsp("changed"))),
                    "unset POCL_CACHE_DIR; export VIDWEIR_CACHE=cache");
    service.await_more("/frames_out", 90);
    const int64_t dropped = service.stats()["frames_dropped"];
    const auto set_chain = [&](const std::string& chain) {
        return time_per_frame(1,
                              [&] { service.control().call("filters.set", {{"stream", "main"}, {"filters", chain}}); })
            .wall_ms;
    };
    const double cold = set_chain("scale=1280:720,unsharp=sigma=2,dilate,adjust=gamma=1.2");
    const double cached = set_chain(camera_chain);
    constexpr int changes = 1000;
    const Timing value = time_per_frame(changes, [&] {
        for (int index = 0; index < changes; ++index) {
            service.control().call(
                "filters.update",
                {{"stream", "main"}, {"id", "adjust"}, {"params", {{"contrast", 1 + 0.0005 * index}}}});
        }
    });
    fmt::print(
        "| a new chain, compiled | {:.0f} ms |\n| a new chain, cached | {:.1f} ms |\n| a new value, mean of {} | "
        "{:.1f} ms |\n",
        cold, cached, changes, value.wall_ms);
    fmt::print("| frames dropped during all those changes | {} |\n",
               service.stats()["frames_dropped"].get<int64_t>() - dropped);
}

void measure_waiting(const Venue& venue, const Relay& relay) {
    const Folder folder;
    Service waiting(folder, configuration_of(venue, stream_from(relay.rtsp("nobody"), "take.mp4")));
    std::this_thread::sleep_for(1s);
    fmt::print("| a service whose one stream waits for its camera | {:.2f}% of a core |\n",
               percent_of_a_core(waiting.process(), 6s));
}

}  // namespace

double percent_of_a_core(const Process& process, std::chrono::seconds period) {
    const double before = cpu_seconds_of(process);
    std::this_thread::sleep_for(period);
    return 100 * (cpu_seconds_of(process) - before) / static_cast<double>(period.count());
}

std::unique_ptr<Process> start_camera(const Venue& venue, const Relay& relay) {
    output_of(venue.folder,
              fmt::format("{} -v error -y -stream_loop -1 -i '{}' -an -frames:v 180 -vf "
                          "\"setpts=N/30/TB,drawbox=t=fill:c=black:enable='between(mod(n,91),45,46)'\" {} camera.mp4",
                          venue.ffmpeg, venue.footage, camera_encoding));
    // FFmpeg's RTSP would send in bursts, where a camera sends evenly.
    auto camera = std::make_unique<Process>(
        venue.folder,
        "exec ffmpeg -v error -re -stream_loop -1 -i camera.mp4 -c copy -tcp_nodelay 1 -flush_packets 1 -f flv " +
            relay.rtmp("camera"));
    relay.await_publication("camera");
    return camera;
}

void measure_service(const Venue& venue) {
    const Relay relay;
    const auto camera = start_camera(venue, relay);
    measure_delays(venue, relay);
    fmt::print("\n| the service | measured |\n| --- | --- |\n");
    measure_changes(venue, relay);
    measure_waiting(venue, relay);
}

}  // namespace vidweir::benchmark
