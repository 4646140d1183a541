// The sweep's chains through the whole of `convert` and `serve`, beside FFmpeg's own program.

#include <fmt/format.h>

#include <ranges>
#include <thread>

#include "pipeline/compute/device.hpp"
#include "pipeline/filters/chain.hpp"
#include "tests/benchmark/live.hpp"
#include "tests/benchmark/sweep.hpp"
#include "tests/rig/service.hpp"

namespace vidweir::benchmark {
namespace {

/// CPU milliseconds a frame, while it plays at its own rate.
double cost_of_playing(const Venue& venue, const std::string& command, int rate) {
    const testing::Process process(venue.folder, command);
    std::this_thread::sleep_for(std::chrono::seconds(2));
    return 10 * percent_of_a_core(process, std::chrono::seconds(2)) / rate;
}

/// The same for `serve`.
double cost_of_serving(const Venue& venue, const Device& device, const std::string& chain, int rate) {
    const nlohmann::json stream{{"input", {{"url", "in.nut"}, {"loop", true}}},
                                {"filters", chain},
                                {"outputs", {{{"url", "none"}, {"format", "null"}, {"codec", "wrapped_avframe"}}}}};
    const nlohmann::json configuration{{"device", std::to_string(device.description().index)},
                                       {"streams", {{"main", stream}}}};
    testing::Service service(venue.folder, configuration.dump());
    service.await_more("/frames_out", 2);
    const double cost = 10 * percent_of_a_core(service.process(), std::chrono::seconds(2)) / rate;
    service.stop();
    return cost;
}

void race_commands(const Setting& setting, const Job& job) {
    const Venue& venue = setting.venue;
    // The same number of pixels at each size, at a rate that both can hold.
    const int pixels = setting.size.width * setting.size.height;
    const int frames = std::clamp(200'000'000 / pixels, 8, 1000);
    const int rate = std::clamp(20'000'000 / pixels, 1, 30);
    const Frames footage = venue.frames(setting.size, setting.format());
    testing::output_of(venue.folder,
                       fmt::format("{} -v error -y -framerate {} -stream_loop -1 {} -frames:v {} -c:v rawvideo in.nut",
                                   venue.ffmpeg, rate, venue.raw_input(footage), frames));
    const std::string ffmpeg = fmt::format("-i in.nut -vf \"{}\" -f null -", job.ffmpeg);
    Field field;
    for (const std::shared_ptr<Device>& device : venue.devices) {
        const std::string convert = fmt::format(
            "exec vidweir convert in.nut - --format null --codec wrapped_avframe --device {} --filters \"{}\"",
            device->description().index, job.chain);
        testing::output_of(venue.folder, convert + " --frames 1");
        field.push_back(as_command("", venue, convert, frames));
    }
    field.push_back(as_command("", venue, fmt::format("exec {} -v error {}", venue.ffmpeg, ffmpeg), frames));
    const std::vector<Timing> whole = median_rounds(field, venue.rounds);
    const double played =
        cost_of_playing(venue, fmt::format("exec {} -v error -re -stream_loop -1 {}", venue.ffmpeg, ffmpeg), rate);
    for (const auto& [device, own] : std::views::zip(venue.devices, whole)) {
        const double served = cost_of_serving(venue, *device, job.chain, rate);
        fmt::print("| {}×{} | {} | {} | {} | {:.2f} | {:.2f} | {:.1f}× | {:.2f} | {:.2f} | {:.1f}× |\n",
                   setting.size.width, setting.size.height, setting.depth, read_chain(job.chain).size(),
                   device->description().type, own.wall_ms, whole.back().wall_ms, whole.back().wall_ms / own.wall_ms,
                   served, played, played / served);
    }
}

}  // namespace

void measure_commands(const Venue& venue) {
    fmt::print(
        "\n| size | bits | filters | device | `convert`, ms | FFmpeg | gain | `serve`, CPU ms | FFmpeg | gain |\n"
        "| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
    size_t turn = 0;
    for (const Setting& setting : settings_of(venue)) {
        const std::vector<Job> chains = chain_jobs(setting);
        race_commands(setting, chains[turn++ % chains.size()]);
    }
}

}  // namespace vidweir::benchmark
