// Times vidweir and its peers side by side, and prints Markdown tables. scripts/benchmark builds and runs it.

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "pipeline/compute/checked_device.hpp"
#include "pipeline/media/still.hpp"
#include "tests/benchmark/tables.hpp"

namespace vidweir::benchmark {
namespace {

int run(int count, char** arguments) {
    const std::map<std::string, void (*)(const Venue&)> tables{
        {"headlines", measure_headlines}, {"sweep", measure_sweep},     {"commands", measure_commands},
        {"marks", measure_marks},         {"library", measure_library}, {"screen", measure_screen},
        {"service", measure_service},     {"streams", measure_streams}, {"viewers", measure_viewers},
        {"growth", measure_growth}};
    Venue venue;
    std::string device = "auto";
    std::string other_device;
    std::vector<std::string> wanted;
    CLI::App app("Times vidweir beside its peers.");
    app.add_option("tables", wanted)->check(CLI::IsMember(tables))->required();
    app.add_option("--footage", venue.footage, "A 1080p H.264 recording")
        ->default_val("/usr/share/forensics-samples/original-files/movie1/VID_20191220_170832.mp4");
    app.add_option("--ffmpeg", venue.ffmpeg, "The FFmpeg to compare with")->default_val("ffmpeg");
    app.add_option("--ffmpeg-opencl", venue.ffmpeg_opencl, "One that has OpenCL filters")->default_val("ffmpeg");
    app.add_option("--device", device);
    app.add_option("--other-device", other_device, "A second one for sweep and commands");
    app.add_option("--only", venue.only, "A regular expression for the rows");
    app.add_option("--sizes", venue.sizes, "One for the sweep's sizes and depths, such as 1080p8 or 240p");
    app.add_option("--seed", venue.seed, "For the sweep's values and chains");
    app.add_option("--record", venue.record, "A file that keeps the sweep's rows, so that it can be stopped and go on");
    app.add_option("--milliseconds", venue.milliseconds, "For each contestant in a round of the sweep")
        ->check(CLI::PositiveNumber);
    app.add_option("--rounds", venue.rounds)->check(CLI::PositiveNumber);
    CLI11_PARSE(app, count, arguments);

    static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ));
    read_bitmaps_with(read_still);
    venue.footage = std::filesystem::absolute(venue.footage);
    venue.devices = {open_checked_device(device)};
    if (!other_device.empty()) {
        venue.devices.push_back(open_checked_device(other_device));
    }
    const DeviceDescription& description = venue.device()->description();
    fmt::print("{}, {} compute units; {}\n", description.name, description.compute_units,
               testing::output_of(venue.folder, venue.ffmpeg + " -version | sed -n 's/ Copyright.*//p'"));
    for (const std::string& name : wanted) {
        tables.at(name)(venue);
    }
    return 0;
}

}  // namespace
}  // namespace vidweir::benchmark

int main(int count, char** arguments) {
    try {
        return vidweir::benchmark::run(count, arguments);
    } catch (const std::exception& failure) {
        static_cast<void>(std::fputs(failure.what(), stderr));
        return 1;
    }
}
