#include "tests/benchmark/contest.hpp"

#include <fmt/format.h>

#include <fstream>

#include "pipeline/filters/chain.hpp"
#include "pipeline/stream/converter.hpp"

namespace vidweir::benchmark {
namespace {

constexpr int cycled = 8;

/// A warm cycle says how many frames make a round.
Timing time_round(const std::function<void(int64_t)>& run_frames) {
    run_frames(cycled);
    const double estimate = time_per_frame(cycled, [&] { run_frames(cycled); }).wall_ms;
    const int64_t count = round_up(static_cast<int64_t>(500 / estimate) + 1, cycled);
    return time_per_frame(count, [&] { run_frames(count); });
}

Timing time_command(const Venue& venue, const std::string& command, int frames) {
    testing::Outcome outcome;
    const Timing timing = time_per_frame(frames, [&] { outcome = testing::run(venue.folder, command); });
    if (outcome.status != 0) {
        throw std::runtime_error(fmt::format("'{}' failed: {}", command, outcome.errors));
    }
    return {timing.wall_ms, outcome.cpu_seconds * 1000 / frames};
}

}  // namespace

Frames Venue::frames(Size size, const std::string& format) const {
    Input input({.url = footage, .frames = cycled}, memory_for_input(*device), [] { return false; });
    std::optional<Converter> converter;
    Frames frames;
    while (const auto next = input.read()) {
        if (next->frame) {
            if (!converter) {
                converter.emplace(device, Recipe{.pixels = &pixel_format(format), .size = size}, next->frame->format);
            }
            frames.push_back(converter->submit(*next->frame).collect());
        }
    }
    return frames;
}

std::vector<Timing> median_rounds(const Field& field, int rounds) {
    std::vector<std::vector<Timing>> timings(field.size());
    for (int round = 0; round < rounds; ++round) {
        for (size_t index = 0; index < field.size(); ++index) {
            timings[index].push_back(field[index].time());
        }
    }
    std::vector<Timing> medians;
    for (std::vector<Timing>& own : timings) {
        std::ranges::sort(own, {}, &Timing::wall_ms);
        medians.push_back(own[rounds / 2]);
    }
    return medians;
}

Contestant in_process(std::string name, const Frames& frames, std::function<void(const Frame&)> convert) {
    return {std::move(name), [frames, convert = std::move(convert)] {
                return time_round([&](int64_t count) {
                    for (int64_t index = 0; index < count; ++index) {
                        convert(frames[index % frames.size()]);
                    }
                });
            }};
}

Contestant as_command(std::string name, const Venue& venue, std::string command, int frames) {
    return {std::move(name),
            [&venue, command = std::move(command), frames] { return time_command(venue, command, frames); }};
}

Contestant ours(const Venue& venue, const Frames& frames, const std::string& chain, const std::string& format,
                ChromaUpsampling upsampling) {
    const Recipe recipe{.chain = read_chain(chain), .pixels = &pixel_format(format), .upsampling = upsampling};
    auto executor =
        std::make_shared<Executor>(venue.device, make_plan(frames[0].format, recipe, venue.device->target()));
    return {"vidweir",
            [frames, executor] { return time_round([&](int64_t count) { cycle_frames(*executor, frames, count); }); }};
}

Contestant ffmpeg_filters(std::string name, const Venue& venue, const std::string& program, const Frames& frames,
                          const std::string& graph) {
    const VideoFormat& format = frames[0].format;
    const std::string file = fmt::format("{}x{}.{}", format.size.width, format.size.height, format.pixels->name);
    std::ofstream raw(venue.folder.path() / file, std::ios::binary);
    for (const Frame& frame : frames) {
        for (int plane = 0; plane < format.pixels->plane_count(); ++plane) {
            for (int y = 0; y < frame.plane_bytes(plane).height; ++y) {
                raw.write(std::bit_cast<const char*>(frame.planes.at(plane).row(y)), frame.plane_bytes(plane).width);
            }
        }
    }
    const std::string command =
        fmt::format("exec {} -v error -f rawvideo -pixel_format {} -video_size {}x{} -i {} -vf \"loop=-1:{},{}\"",
                    program, format.pixels->name, format.size.width, format.size.height, file, cycled, graph);
    return {std::move(name), [&venue, command, timed = cycled]() mutable {
                const auto time_first = [&](int count) {
                    return time_command(venue, fmt::format("{} -frames:v {} -f null -", command, count), 1);
                };
                const Timing start = time_first(cycled + 2);
                // Enough frames that the start-up's own spread is lost in them.
                while (true) {
                    const Timing whole = time_first(cycled + 2 + timed);
                    const Timing each{(whole.wall_ms - start.wall_ms) / timed, (whole.cpu_ms - start.cpu_ms) / timed};
                    if (each.wall_ms * timed > 500 || timed >= 2048) {
                        return each;
                    }
                    timed = std::min(2048, static_cast<int>(700 / std::max(each.wall_ms, 700.0 / (16 * timed))) + 1);
                }
            }};
}

}  // namespace vidweir::benchmark
