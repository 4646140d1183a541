#include <fmt/format.h>

#include <list>
#include <thread>

#include "tests/benchmark/live.hpp"
#include "tests/rig/web.hpp"

namespace vidweir::benchmark {
namespace {

using namespace std::chrono_literals;
using testing::RawClient;

/// The longest of ten tries, each by a viewer who is the only one.
double first_picture_ms(int port, const std::string& file, const std::string& mark) {
    double longest = 0;
    for (int count = 0; count < 10; ++count) {
        const auto watch = [&] { RawClient(port, "/streams/main/" + file).take_through(mark); };
        longest = std::max(longest, time_per_frame(1, watch).wall_ms);
        std::this_thread::sleep_for(210ms);
    }
    return longest;
}

}  // namespace

void measure_viewers(const Venue& venue) {
    testing::output_of(venue.folder, fmt::format("{} -v error -y -stream_loop -1 -i '{}' -an -frames:v 180 -vf "
                                                 "scale=1280:720,setpts=N/30/TB {} viewed.mp4",
                                                 venue.ffmpeg, venue.footage, camera_encoding));
    const nlohmann::json configuration{{"device", std::to_string(venue.device()->description().index)},
                                       {"http", {{"listen", "127.0.0.1:0"}}},
                                       {"streams", {{"main", {{"input", {{"url", "viewed.mp4"}, {"loop", true}}}}}}}};
    testing::Service service(venue.folder, configuration.dump());
    service.await_more("/frames_out", 30);
    const int port = service.port();
    fmt::print("\n| viewers of 720p30 | measured |\n| --- | --- |\n");
    fmt::print("| a first picture: still; MJPEG; MP4 | {:.0f}; {:.0f}; {:.0f} ms |\n",
               first_picture_ms(port, "snapshot.jpg", "\xFF\xD9"), first_picture_ms(port, "stream.mjpg", "\xFF\xD9"),
               first_picture_ms(port, "stream.mp4", "mdat"));

    std::this_thread::sleep_for(6s);
    const double alone = service.process().holdings().megabytes;
    std::list<RawClient> stalled;
    while (stalled.size() < 10) {
        stalled.emplace_back(port, "/streams/main/stream.mjpg");
    }
    std::array<std::atomic<int>, 90> counts{};
    std::vector<std::jthread> viewers;
    viewers.reserve(counts.size());
    for (std::atomic<int>& count : counts) {
        viewers.emplace_back([&count, port](const std::stop_token& stop) {
            for (RawClient viewer(port, "/streams/main/stream.mjpg"); !stop.stop_requested(); ++count) {
                viewer.next_jpeg();
            }
        });
    }
    std::this_thread::sleep_for(3s);
    const double early = service.process().holdings().megabytes;
    std::ranges::fill(counts, 0);
    constexpr auto period = 20s;
    const double load = percent_of_a_core(service.process(), period);
    const int fewest = *std::ranges::min_element(counts, {}, [](const auto& count) { return count.load(); });
    fmt::print(
        "| with 100 MJPEG viewers, ten of them stalled: the slowest of the ninety | {:.1f} frames a second |\n"
        "| CPU for the stream and those viewers | {:.0f}% of a core |\n"
        "| memory before them; after 3 s; after 23 s | {:.0f}; {:.0f}; {:.0f} MB |\n",
        fewest / static_cast<double>(period.count()), load, alone, early, service.process().holdings().megabytes);
}

}  // namespace vidweir::benchmark
