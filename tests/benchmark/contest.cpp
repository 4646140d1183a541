#include "tests/benchmark/contest.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <regex>
#include <sstream>

#include "pipeline/filters/chain.hpp"
#include "pipeline/stream/converter.hpp"

namespace vidweir::benchmark {
namespace {

constexpr int cycled = 8;

/// Others' work on the machine only ever adds time, so of these parts of a round the fastest counts.
constexpr int bursts = 5;

/// The first frames warm it up, and say how many make a round.
Timing time_round(const std::function<void(int64_t)>& run_frames, double milliseconds) {
    const auto time = [&](int64_t count) { return time_per_frame(count, [&] { run_frames(count); }); };
    // The first may wait for fresh memory, so it cannot tell whether one frame fills a round.
    run_frames(1);
    if (const Timing second = time(1); second.wall_ms > milliseconds) {
        return second;
    }
    run_frames(2);
    const auto count = static_cast<int64_t>(milliseconds / bursts / time(2).wall_ms) + 1;
    std::array<Timing, bursts> each;
    std::ranges::generate(each, [&] { return time(count); });
    return std::ranges::min(each, {}, &Timing::wall_ms);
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

bool Venue::wants(const std::string& row) const {
    return std::regex_search(row, std::regex(only));
}

Frames Venue::frames(Size size, const std::string& format) const {
    Input input({.url = footage, .frames = std::clamp(cycled * 2160 * 1920 / (size.width * size.height), 2, cycled)},
                memory_for_input(*device()), [] { return false; });
    std::optional<Converter> converter;
    Frames frames;
    while (const auto next = input.read()) {
        if (next->frame) {
            if (!converter) {
                converter.emplace(device(), Recipe{.pixels = &pixel_format(format), .size = size}, next->frame->format);
            }
            frames.push_back(converter->submit(*next->frame).collect());
        }
    }
    return frames;
}

std::string Venue::raw_input(const Frames& frames) const {
    const auto& [width, height] = frames[0].format.size;
    const PixelFormat& pixels = *frames[0].format.pixels;
    std::string options =
        fmt::format("-f rawvideo -pixel_format {} -video_size {}x{} -i frames.raw", pixels.name, width, height);
    if (std::filesystem::exists(folder.path() / "frames.txt") && folder.read("frames.txt") == options) {
        return options;
    }
    std::ofstream raw(folder.path() / "frames.raw", std::ios::binary);
    for (const Frame& frame : frames) {
        for (int plane = 0; plane < pixels.plane_count(); ++plane) {
            for (int y = 0; y < frame.plane_bytes(plane).height; ++y) {
                raw.write(reinterpret_cast<const char*>(frame.planes.at(plane).row(y)), frame.plane_bytes(plane).width);
            }
        }
    }
    folder.write("frames.txt", options);
    return options;
}

std::vector<Timing> median_rounds(const Field& field, int rounds, double milliseconds) {
    std::vector<std::vector<Timing>> timings(field.size());
    for (int round = 0; round < rounds; ++round) {
        for (size_t index = 0; index < field.size(); ++index) {
            timings[index].push_back(field[index].time(milliseconds));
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
    return {std::move(name), [frames, convert = std::move(convert), turn = size_t{0}](double milliseconds) mutable {
                return time_round(
                    [&](int64_t count) {
                        for (int64_t index = 0; index < count; ++index) {
                            convert(frames[turn++ % frames.size()]);
                        }
                    },
                    milliseconds);
            }};
}

Contestant into_pool(std::string name, const Frames& frames, const VideoFormat& output, Step step,
                     const FramePool& pool) {
    return in_process(std::move(name), frames,
                      [pool, output, step = std::move(step), last = Frame()](const Frame& frame) mutable {
                          // Whoever takes a result still has it while the next is made.
                          last = pool.frame(output);
                          step(frame, last);
                      });
}

Contestant as_command(std::string name, const Venue& venue, std::string command, int frames) {
    return {std::move(name),
            [&venue, command = std::move(command), frames](double) { return time_command(venue, command, frames); }};
}

Contestant ours(const std::shared_ptr<Device>& device, const Frames& frames, Plan plan) {
    return {"vidweir", [frames = frames,
                        executor = std::make_shared<Executor>(device, std::move(plan))](double milliseconds) mutable {
                return time_round(
                    [&](int64_t count) {
                        cycle_frames(*executor, frames, count);
                        std::ranges::rotate(frames, frames.begin() + count % count_of(frames));
                    },
                    milliseconds);
            }};
}

Contestant ours(const Venue& venue, const Frames& frames, const std::string& chain, const std::string& format,
                ChromaUpsampling upsampling) {
    const Recipe recipe{.chain = read_chain(chain), .pixels = &pixel_format(format), .upsampling = upsampling};
    return ours(venue.device(), frames, make_plan(frames[0].format, recipe, venue.device()->target()));
}

Contestant ffmpeg_filters(std::string name, const Venue& venue, const std::string& program, const Frames& frames,
                          const std::string& graph) {
    return {
        std::move(name), [&venue, program, frames, graph](double milliseconds) {
            // Past the first lap, `setpts` prints when each frame comes out, until time is up. None goes to the muxer.
            const int skipped = count_of(frames);
            const std::string clock = fmt::format(
                "setpts='if(lt(N,{0}),st(0,time(0)),print(time(0),16));if(gt(N,{0}+1)*gt(time(0)-ld(0),{1}),1e9,N)',"
                "trim=end_pts=100000000,select='eq(n,0)'",
                skipped, milliseconds / 1000);
            const testing::Outcome outcome =
                testing::run(venue.folder, fmt::format("exec {} -v error {} -vf \"loop=-1:{},{},{}\" -f null -",
                                                       program, venue.raw_input(frames), frames.size(), graph, clock));
            std::istringstream text(std::regex_replace(outcome.errors, std::regex(R"(\[.*?\])"), ""));
            const std::vector<double> times{std::istream_iterator<double>(text), {}};
            if (outcome.status != 0 || times.size() < 3) {
                throw std::runtime_error(fmt::format("'{}' failed: {}", graph, outcome.errors));
            }
            const size_t burst = std::max<size_t>(1, (times.size() - 1) / bursts);
            double least = HUGE_VAL;
            for (size_t end = burst; end < times.size(); end += burst) {
                least = std::min(least, 1000 * (times[end] - times[end - burst]) / static_cast<double>(burst));
            }
            return Timing{least, 0};
        }};
}

}  // namespace vidweir::benchmark
