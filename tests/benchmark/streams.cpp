// The most cameras that a machine holds through the camera chain and x264, with no frame dropped.

#include <fmt/format.h>

#include <list>
#include <thread>

#include "pipeline/compute/device.hpp"
#include "tests/benchmark/live.hpp"
#include "tests/rig/clips.hpp"
#include "tests/rig/service.hpp"

namespace vidweir::benchmark {
namespace {

constexpr std::chrono::seconds settling{4};
constexpr std::chrono::seconds watched{10};

struct Trial {
    bool holds = true;
    /// Of one core, and the processes' own memory.
    double percent = 0;
    double megabytes = 0;
};

/// Counts are read a little apart from the clock, so a few frames either way say nothing.
bool keeps_up(int64_t frames, std::chrono::steady_clock::time_point start) {
    return static_cast<double>(frames) >=
           30 * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() - 8;
}

Trial try_vidweir(const Venue& venue, const std::string& camera, const std::string& decoder, int count) {
    nlohmann::json configuration{{"device", std::to_string(venue.device()->description().index)}};
    for (int index = 0; index < count; ++index) {
        configuration["streams"][std::to_string(index)] = {
            {"input", {{"url", camera}, {"decoder", decoder}}},
            {"filters", camera_chain},
            {"outputs", {{{"url", "none"}, {"format", "null"}, {"codec", "libx264"}}}}};
    }
    testing::Service service(venue.folder, configuration.dump());
    const auto all_stats = [&] {
        std::vector<nlohmann::json> all(count);
        for (int index = 0; index < count; ++index) {
            all[index] = service.stats(std::to_string(index));
        }
        return all;
    };
    testing::wait_until([&] {
        return std::ranges::all_of(all_stats(), [](const nlohmann::json& it) { return it["frames_out"] > 0; });
    });
    std::this_thread::sleep_for(settling);
    const auto before = all_stats();
    const auto start = std::chrono::steady_clock::now();
    Trial trial{true, percent_of_a_core(service.process(), watched), service.process().holdings().megabytes};
    const auto after = all_stats();
    for (int index = 0; index < count; ++index) {
        const auto more = [&](const char* path) {
            const nlohmann::json::json_pointer at(path);
            return after[index][at].get<int64_t>() - before[index][at].get<int64_t>();
        };
        trial.holds = trial.holds && keeps_up(more("/outputs/0/frames_written"), start) &&
                      more("/frames_dropped") + more("/frames_filled") + more("/outputs/0/frames_dropped") == 0;
    }
    return trial;
}

/// FFmpeg drops nothing, but falls behind.
Trial try_ffmpeg(const Venue& venue, const std::string& camera, const std::string& threads, int count) {
    std::list<testing::Process> processes;
    for (int index = 0; index < count; ++index) {
        processes.emplace_back(
            venue.folder,
            fmt::format(
                "exec {0} -v error -progress pipe:2 -stats_period 0.1 -filter_threads {3} -threads {3} "
                "-analyzeduration 500000 -rtsp_transport tcp -i {1} -vf {2} "
                "-fps_mode passthrough -c:v libx264 -threads {3} -preset ultrafast -tune zerolatency -g 30 -f null -",
                venue.ffmpeg, camera, ffmpeg_camera_chain, threads));
    }
    const auto frames_of = [](const testing::Process& process) {
        const std::string log = process.errors_so_far();
        const size_t last = log.rfind("frame=");
        return last == std::string::npos ? 0 : std::strtoll(&log[last + 6], nullptr, 10);
    };
    testing::wait_until(
        [&] { return std::ranges::all_of(processes, [&](const auto& it) { return frames_of(it) > 0; }); });
    std::this_thread::sleep_for(settling);
    std::vector<int64_t> before;
    std::ranges::transform(processes, std::back_inserter(before), frames_of);
    const auto start = std::chrono::steady_clock::now();
    Trial trial{true, count * percent_of_a_core(processes.front(), watched)};
    for (size_t index = 0; const testing::Process& process : processes) {
        trial.holds = trial.holds && keeps_up(frames_of(process) - before[index++], start);
        trial.megabytes += process.holdings().megabytes;
    }
    return trial;
}

/// A few streams say how many would fill the cores. From there it goes up or down, by a tenth at a time.
void find_most(const std::string& name, const std::function<Trial(int)>& attempt) {
    const auto logged = [&](int count) {
        const Trial trial = attempt(count);
        fmt::print(stderr, "{}: {} streams take {:.0f}% and {}\n", name, count, trial.percent,
                   trial.holds ? "hold" : "do not hold");
        return trial;
    };
    const int few = usable_cores();
    const Trial base = logged(few);
    int count = std::max(few + 1, static_cast<int>(90.0 * usable_cores() * few / base.percent));
    const int step = divide_up(count, 10);
    Trial best = logged(count);
    if (best.holds) {
        for (Trial next; (next = logged(count + step)).holds; count += step) {
            best = next;
        }
    }
    while (!best.holds && count > step) {
        best = logged(count -= step);
    }
    fmt::print("| {} | {} | {:.0f}% | {} |\n", name, best.holds ? count : 0, best.percent / count,
               count > few ? fmt::format("{:.0f}", (best.megabytes - base.megabytes) / (count - few)) : "");
}

}  // namespace

void measure_streams(const Venue& venue) {
    const testing::Relay relay;
    const auto camera = start_camera(venue, relay);
    const std::string url = relay.rtsp("camera");
    std::vector<std::pair<std::string, std::function<Trial(int)>>> programs{
        {"vidweir", [&](int count) { return try_vidweir(venue, url, "auto", count); }},
        {"FFmpeg, a thread for each step", [&](int count) { return try_ffmpeg(venue, url, "1", count); }},
        {"FFmpeg, its default threads", [&](int count) { return try_ffmpeg(venue, url, "0", count); }}};
    if (venue.device()->description().type == "gpu") {
        for (const char* decoder : {"software", "nvdec"}) {
            programs.emplace_back(fmt::format("vidweir with `{}`", decoder),
                                  [&, decoder](int count) { return try_vidweir(venue, url, decoder, count); });
        }
    }
    fmt::print("\n| program | cameras that hold | of a core, each | MB for each added |\n| --- | --- | --- | --- |\n");
    for (const auto& [name, attempt] : programs) {
        if (venue.wants(name)) {
            find_most(name, attempt);
        }
    }
}

}  // namespace vidweir::benchmark
