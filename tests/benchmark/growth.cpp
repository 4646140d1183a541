// How time and memory grow when each thing that has a limit is made ten times its usual size.

#include <fmt/format.h>

#include <list>
#include <thread>

#include "tests/benchmark/live.hpp"
#include "tests/rig/service.hpp"

namespace vidweir::benchmark {
namespace {

struct Cost {
    double milliseconds = 0;
    double megabytes = 0;
};

/// For a frame, and the peak of the whole process.
Cost cost_of_job(const Venue& venue, Size size, const std::string& chain) {
    const std::string command =
        fmt::format("exec vidweir bench test:{}x{} --filters '{}' --device {} --frames 40 --json", size.width,
                    size.height, chain, venue.device()->description().index);
    testing::output_of(venue.folder, command);
    const testing::Outcome outcome = testing::run(venue.folder, command);
    return {nlohmann::json::parse(outcome.output)["ms_per_frame"], static_cast<double>(outcome.peak_kilobytes) / 1024};
}

/// What `work` takes in a service of so many small streams.
Cost cost_in_service(const Venue& venue, int streams, const std::function<double(testing::Service&)>& work) {
    nlohmann::json configuration{{"device", std::to_string(venue.device()->description().index)}};
    for (int index = 0; index < streams; ++index) {
        configuration["streams"][index == 0 ? "main" : std::to_string(index)] = {
            {"input", {{"url", "testsrc2=s=160x120:r=5"}, {"format", "lavfi"}}},
            {"filters", "adjust"},
            {"outputs", {{{"url", "none"}, {"format", "null"}, {"codec", "libx264"}}}}};
    }
    testing::Service service(venue.folder, configuration.dump());
    service.await_more("/frames_out", 15);
    const Cost cost{work(service), service.process().holdings().megabytes};
    service.stop();
    return cost;
}

double each_of(int count, const std::function<void(int)>& action) {
    return time_per_frame(count,
                          [&] {
                              for (int index = 0; index < count; ++index) {
                                  action(index);
                              }
                          })
        .wall_ms;
}

}  // namespace

void measure_growth(const Venue& venue) {
    constexpr Size usual{1280, 720};
    const auto with_radius = [&](const char* filter) {
        return [&venue, usual, filter](int times) {
            return cost_of_job(venue, usual, fmt::format("{}={}", filter, 3 * times));
        };
    };
    const std::vector<std::pair<std::string, std::function<Cost(int)>>> rows{
        {"a frame of 720p, through `blur,unsharp,adjust`",
         [&](int times) { return cost_of_job(venue, times == 1 ? usual : Size{4048, 2276}, "blur,unsharp,adjust"); }},
        {"a chain of 6 filters",
         [&](int times) {
             return cost_of_job(
                 venue, usual,
                 fmt::format("{}", fmt::join(std::vector<std::string>(2UL * times, "blur,unsharp,adjust"), ",")));
         }},
        {"`blur=3`", with_radius("blur")},
        {"`dilate=3`", with_radius("dilate")},
        {"`median=3`", with_radius("median")},
        {"a request of 100 kB",
         [&](int times) {
             const std::string line =
                 fmt::format("[{}]\n", fmt::join(std::vector<std::string>(12'500UL * times, R"({"a":1})"), ","));
             return cost_in_service(venue, 1, [&](testing::Service& service) {
                 return each_of(5, [&](int) {
                     std::ignore = service.control().socket().send(line);
                     service.control().next_message();
                 });
             });
         }},
        {"20 small streams: CPU a second",
         [&](int times) {
             return cost_in_service(venue, 20 * times, [](testing::Service& service) {
                 return 10 * percent_of_a_core(service.process(), std::chrono::seconds(3));
             });
         }},
        {"20 small streams: one change",
         [&](int times) {
             return cost_in_service(venue, 20 * times, [](testing::Service& service) {
                 return each_of(20, [&](int index) {
                     service.control().call(
                         "filters.update",
                         {{"stream", "main"}, {"id", "adjust"}, {"params", {{"contrast", 1 + index / 100.0}}}});
                 });
             });
         }},
        {"25 clients: a request from each",
         [&](int times) {
             std::list<testing::Control> clients;
             return cost_in_service(venue, 1, [&](testing::Service&) {
                 while (count_of(clients) < 25 * times) {
                     clients.emplace_back(venue.folder);
                 }
                 return each_of(20, [&](int) {
                     for (testing::Control& client : clients) {
                         client.call("stats", {{"stream", "main"}});
                     }
                 });
             });
         }},
    };
    fmt::print(
        "\n| usual work | ms | at ten times | growth | MB | at ten times |\n| --- | --- | --- | --- | --- | --- |\n");
    for (const auto& [name, cost_at] : rows) {
        const Cost once = cost_at(1);
        const Cost tenfold = cost_at(10);
        fmt::print("| {} | {:.3g} | {:.3g} | {:.1f}× | {:.0f} | {:.0f} |\n", name, once.milliseconds,
                   tenfold.milliseconds, tenfold.milliseconds / once.milliseconds, once.megabytes, tenfold.megabytes);
        static_cast<void>(std::fflush(stdout));
    }
}

}  // namespace vidweir::benchmark
