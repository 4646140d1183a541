#include <thread>

#include "tests/benchmark/live.hpp"
#include "tests/rig/peers.hpp"

namespace vidweir::benchmark {

void measure_screen(const Venue& venue) {
    const testing::Screen screen({1920, 1080});
    for (int line = 0; line < 40; ++line) {
        screen.type(
            fmt::format("{} is a line of text, of the kind that stays on a screen while someone reads it.", line));
    }
    const std::string ours =
        fmt::format("exec vidweir serve --device {} --input {} --input-format x11grab --output ours.ts",
                    venue.device()->description().index, screen.display());
    // The system's, since conda-forge's cannot grab a screen.
    const std::string theirs = "exec ffmpeg -nostdin -v error -y -f x11grab -i " + screen.display();
    const std::string encoding = "-pix_fmt yuv420p -c:v libx264 -preset ultrafast -tune zerolatency -g 30 theirs.ts";
    fmt::print("\n| a still 1080p screen | of a core | the X server |\n| --- | --- | --- |\n");
    for (const auto& [name, command] :
         {std::pair{"vidweir with `skip_unchanged`", ours + " --skip-unchanged"},
          {"vidweir without it", ours},
          {"FFmpeg", fmt::format("{} {}", theirs, encoding)},
          {"FFmpeg with `mpdecimate`", fmt::format("{} -vf mpdecimate=max=30 -fps_mode vfr {}", theirs, encoding)}}) {
        constexpr std::chrono::seconds period{6};
        const testing::Process process(venue.folder, command);
        std::this_thread::sleep_for(period);
        if (testing::has(process.errors_so_far(), "x11grab")) {
            throw std::runtime_error(process.errors_so_far());
        }
        const double own = percent_of_a_core(process, period);
        fmt::print("| {} | {:.1f}% | {:.1f}% |\n", name, own, percent_of_a_core(screen.server(), period / 2));
    }
}

}  // namespace vidweir::benchmark
