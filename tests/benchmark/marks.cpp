// What a mask, a clock and a logo add to a chain.

#include <fmt/format.h>

#include "tests/benchmark/tables.hpp"

namespace vidweir::benchmark {

void measure_marks(const Venue& venue) {
    const std::string marks =
        "mask=300:200:300:200,text=clock=%T,overlay=" VIDWEIR_SOURCE "/config/filters/logo.png:anchor=bottom-right";
    fmt::print(
        "\n| rows | chain | with a mask, a clock and a logo, ms more | a copy, ms | copies |\n| --- | --- | --- | --- "
        "| --- |\n");
    for (const Size size : {Size{1920, 1080}, Size{3840, 2160}}) {
        const Frames frames = venue.frames(size, "yuv420p");
        const Contestant copy = in_process(
            "", frames, [pool = FramePool(), last = Frame()](const Frame& frame) mutable { last = pool.copy(frame); });
        for (const auto& [name, chain] :
             {std::pair{"none", ""}, {"`adjust`", "adjust=contrast=1.2"}, {"the camera chain", camera_chain}}) {
            const std::vector<Timing> timings =
                median_rounds({copy, ours(venue, frames, chain, "yuv420p"),
                               ours(venue, frames, fmt::format("{},{}", chain, marks), "yuv420p")},
                              3 * venue.rounds, 100);
            const double more = timings[2].wall_ms - timings[1].wall_ms;
            fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.2f} |\n", size.height, name, more, timings[0].wall_ms,
                       more / timings[0].wall_ms);
        }
    }
}

}  // namespace vidweir::benchmark
