// Times vidweir and its peers side by side, and prints a Markdown table. scripts/benchmark builds and runs it.

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "pipeline/compute/checked_device.hpp"
#include "pipeline/media/still.hpp"
#include "tests/benchmark/live.hpp"

namespace vidweir::benchmark {
namespace {

constexpr Size full_hd{1920, 1080};
constexpr Size ultra_hd{3840, 2160};

struct Contest {
    std::string work;
    /// "cpu" or "gpu".
    std::string device;
    std::function<Field(const Venue&)> field;
};

Field scaling(const Venue& venue, Size from, Size to) {
    const Frames frames = venue.frames(from, "yuv420p");
    const std::string scale = fmt::format("scale={}:{}", to.width, to.height);
    return {ours(venue, frames, scale, "yuv420p"), zimg(frames, to, "yuv420p"),
            ffmpeg_filters("FFmpeg", venue, venue.ffmpeg, frames, scale + ":flags=bicubic")};
}

/// `encoding` makes the input from the footage.
Field end_to_end(const Venue& venue, const std::string& encoding) {
    constexpr int frames = 600;
    testing::output_of(venue.folder, fmt::format("{} -v error -y -stream_loop -1 -i '{}' -an {} -frames:v {} in.mp4",
                                                 venue.ffmpeg, venue.footage, encoding, frames));
    const std::string convert = fmt::format(
        "exec vidweir convert in.mp4 out.mp4 --overwrite --device {} --filters {} --codec libx264 --codec-option "
        "preset=ultrafast --codec-option tune=zerolatency",
        venue.device->description().index, camera_chain);
    testing::output_of(venue.folder, convert + " --frames 1");
    return {as_command("vidweir", venue, convert, frames),
            as_command(
                "FFmpeg", venue,
                fmt::format("exec {} -v error -y -i in.mp4 -vf {} -fps_mode passthrough -c:v libx264 -preset ultrafast "
                            "-tune zerolatency out.mp4",
                            venue.ffmpeg, ffmpeg_camera_chain),
                frames)};
}

std::vector<Contest> contests() {
    return {
        {"1080p yuv420p to BGRA, nearest chroma", "cpu",
         [](const Venue& venue) -> Field {
             const Frames frames = venue.frames(full_hd, "yuv420p");
             return {ours(venue, frames, "", "bgra", ChromaUpsampling::nearest), libyuv_to_bgra(frames)};
         }},
        {"1080p BGRA to yuv420p", "cpu",
         [](const Venue& venue) -> Field {
             const Frames frames = venue.frames(full_hd, "bgra");
             return {ours(venue, frames, "", "yuv420p"), libyuv_from_bgra(frames)};
         }},
        {"1080p yuv420p to planar RGB, bilinear chroma", "cpu",
         [](const Venue& venue) -> Field {
             const Frames frames = venue.frames(full_hd, "yuv420p");
             return {ours(venue, frames, "", "gbrp"), zimg(frames, full_hd, "gbrp")};
         }},
        {"4K to 1080p, bicubic", "cpu", [](const Venue& venue) { return scaling(venue, ultra_hd, full_hd); }},
        {"1080p to 720p, bicubic", "cpu",
         [](const Venue& venue) {
             return scaling(venue, full_hd, {1280, 720});
         }},
        {"1080p through the camera chain", "cpu",
         [](const Venue& venue) -> Field {
             const Frames frames = venue.frames(full_hd, "yuv420p");
             return {ours(venue, frames, camera_chain, "yuv420p"),
                     ffmpeg_filters("FFmpeg", venue, venue.ffmpeg, frames, ffmpeg_camera_chain),
                     opencv_camera_chain(frames)};
         }},
        {"1080p `laplacian=threshold=0.05`", "cpu",
         [](const Venue& venue) -> Field {
             const Frames frames = venue.frames(full_hd, "yuv420p");
             return {ours(venue, frames, "laplacian=threshold=0.05", "yuv420p"), opencv_laplacian(frames)};
         }},
        {"End to end, from a camera's H.264 at 4 Mbit/s", "cpu",
         [](const Venue& venue) { return end_to_end(venue, std::string("-vf setpts=N/30/TB ") + camera_encoding); }},
        {"End to end, from the phone's own H.264", "cpu",
         [](const Venue& venue) { return end_to_end(venue, "-c:v copy"); }},
        {"4K through `unsharp`", "gpu",
         [](const Venue& venue) -> Field {
             const Frames frames = venue.frames(ultra_hd, "yuv420p");
             return {ours(venue, frames, "unsharp", "yuv420p"),
                     ffmpeg_filters(
                         "FFmpeg's `unsharp_opencl`", venue,
                         venue.ffmpeg_opencl + " -init_hw_device opencl=gpu:,device_type=gpu -filter_hw_device gpu",
                         frames, "hwupload,unsharp_opencl,hwdownload,format=yuv420p")};
         }},
    };
}

void hold(const std::string& work, const Field& field, int rounds) {
    const std::vector<Timing> timings = median_rounds(field, rounds);
    const Timing us = timings[0];
    for (size_t index = 1; index < field.size(); ++index) {
        const Timing peer = timings[index];
        fmt::print("| {} | {:.2f} ({:.2f}) | {} | {:.2f} ({:.2f}) | {:.2f}× |\n", work, us.wall_ms, us.cpu_ms,
                   field[index].name, peer.wall_ms, peer.cpu_ms, peer.wall_ms / us.wall_ms);
    }
    static_cast<void>(std::fflush(stdout));
}

int run(int count, char** arguments) {
    Venue venue;
    std::string device = "auto";
    std::string only;
    int rounds = 5;
    CLI::App app("Times vidweir beside its peers.");
    app.add_option("--footage", venue.footage, "A 1080p H.264 recording")
        ->default_val("/usr/share/forensics-samples/original-files/movie1/VID_20191220_170832.mp4");
    app.add_option("--ffmpeg", venue.ffmpeg, "The FFmpeg to compare with")->default_val("ffmpeg");
    app.add_option("--ffmpeg-opencl", venue.ffmpeg_opencl, "One that has OpenCL filters")->default_val("ffmpeg");
    app.add_option("--device", device, "Its kind decides which work is timed");
    app.add_option(
        "--only", only,
        "Only work whose name has this in it; or filters, marks, laboratory, library, screen, service or viewers");
    app.add_option("--rounds", rounds)->check(CLI::PositiveNumber);
    CLI11_PARSE(app, count, arguments);
    read_bitmaps_with(read_still);

    venue.footage = std::filesystem::absolute(venue.footage);
    venue.device = open_checked_device(device);
    const DeviceDescription& description = venue.device->description();
    fmt::print("{}, {} compute units; {}\n\n", description.name, description.compute_units,
               testing::output_of(venue.folder, venue.ffmpeg + " -version | sed -n 's/ Copyright.*//p'"));
    fmt::print("| work | vidweir, ms (CPU ms) | peer | peer, ms (CPU ms) | gain |\n| --- | --- | --- | --- | --- |\n");
    for (const Contest& contest : contests()) {
        if (contest.device == description.type && contest.work.find(only) != std::string::npos) {
            hold(contest.work, contest.field(venue), rounds);
        }
    }
    if (description.type == "cpu") {
        measure_filters(venue, only, rounds);
    }
    measure_laboratory(venue, only, rounds);
    measure_library(venue, only, rounds);
    if (std::string("screen").find(only) != std::string::npos) {
        measure_screen(venue);
    }
    if (std::string("service").find(only) != std::string::npos) {
        measure_service(venue);
    }
    if (std::string("viewers").find(only) != std::string::npos) {
        measure_viewers(venue);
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
