// The few jobs that the README shows.

#include <fmt/format.h>

#include "tests/benchmark/jobs.hpp"
#include "tests/benchmark/tables.hpp"

namespace vidweir::benchmark {
namespace {

constexpr Size full_hd{1920, 1080};
constexpr Size ultra_hd{3840, 2160};

Field to_bgra(const Venue& venue) {
    const Frames frames = venue.frames(full_hd, "yuv420p");
    const VideoFormat output = untagged_format(pixel_format("bgra"), full_hd);
    return {ours(venue, frames, "", "bgra", ChromaUpsampling::nearest),
            into_pool("libyuv", frames, output, libyuv_conversion(*frames[0].format.pixels, *output.pixels))};
}

Field halving(const Venue& venue) {
    const Frames frames = venue.frames(ultra_hd, "yuv420p");
    const VideoFormat output = untagged_format(pixel_format("yuv420p"), full_hd);
    return {ours(venue, frames, "scale=1920:1080", "yuv420p"),
            into_pool("zimg", frames, output, zimg_step(frames[0].format, output, "bicubic")),
            ffmpeg_filters("FFmpeg", venue, venue.ffmpeg, frames, "scale=1920:1080:flags=bicubic")};
}

Field through_camera_chain(const Venue& venue) {
    const Frames frames = venue.frames(full_hd, "yuv420p");
    const auto soften = [](const Canvas& it) {
        const int taps = it.spacing == 1 ? 9 : 5;
        cv::resize(it.in, it.scratch[0], {1280 / it.spacing, 720 / it.spacing}, 0, 0, cv::INTER_CUBIC);
        cv::GaussianBlur(it.scratch[0], it.out, {taps, taps}, 1.0 / it.spacing);
    };
    // Unsharp and contrast are one weighted sum.
    const auto sharpen = [](const Canvas& it) {
        cv::GaussianBlur(it.in, it.scratch[0], {13, 13}, 1.5);
        cv::addWeighted(it.in, 2 * 1.2, it.scratch[0], -1.2, -0.2 * 125.5, it.out);
    };
    return {ours(venue, frames, camera_chain, "yuv420p"),
            ffmpeg_filters("FFmpeg", venue, venue.ffmpeg, frames, ffmpeg_camera_chain),
            opencv(frames, {soften, on_luma(sharpen)})};
}

Field beside_opencl(const Venue& venue) {
    const Frames frames = venue.frames(ultra_hd, "yuv420p");
    return {ours(venue, frames, "unsharp", "yuv420p"),
            ffmpeg_filters("FFmpeg's `unsharp_opencl`", venue,
                           venue.ffmpeg_opencl + " -init_hw_device opencl=gpu:,device_type=gpu -filter_hw_device gpu",
                           frames, "hwupload,unsharp_opencl,hwdownload,format=yuv420p")};
}

/// `encoding` makes the input from the footage.
Field end_to_end(const Venue& venue, const std::string& encoding) {
    constexpr int frames = 600;
    testing::output_of(venue.folder, fmt::format("{} -v error -y -stream_loop -1 -i '{}' -an {} -frames:v {} in.mp4",
                                                 venue.ffmpeg, venue.footage, encoding, frames));
    const std::string convert = fmt::format(
        "exec vidweir convert in.mp4 out.mp4 --overwrite --device {} --filters {} --codec libx264 --codec-option "
        "preset=ultrafast --codec-option tune=zerolatency",
        venue.device()->description().index, camera_chain);
    testing::output_of(venue.folder, convert + " --frames 1");
    return {as_command("vidweir", venue, convert, frames),
            as_command(
                "FFmpeg", venue,
                fmt::format("exec {} -v error -y -i in.mp4 -vf {} -fps_mode passthrough -c:v libx264 -preset ultrafast "
                            "-tune zerolatency out.mp4",
                            venue.ffmpeg, ffmpeg_camera_chain),
                frames)};
}

std::string cell_of(const Timing& timing) {
    return fmt::format("{:.2f}", timing.wall_ms) + (timing.cpu_ms > 0 ? fmt::format(" ({:.2f})", timing.cpu_ms) : "");
}

}  // namespace

void measure_headlines(const Venue& venue) {
    std::vector<std::pair<std::string, std::function<Field(const Venue&)>>> contests{
        {"1080p yuv420p to BGRA", to_bgra},
        {"4K to 1080p, bicubic", halving},
        {"1080p through the camera chain", through_camera_chain},
        {"End to end, from a camera's H.264",
         [](const Venue& it) { return end_to_end(it, std::string("-vf setpts=N/30/TB ") + camera_encoding); }},
        {"End to end, from the phone's own H.264", [](const Venue& it) { return end_to_end(it, "-c:v copy"); }}};
    if (venue.device()->description().type == "gpu") {
        contests.emplace_back("4K through `unsharp`", beside_opencl);
    }
    fmt::print(
        "\n| work | vidweir, ms (CPU ms) | peer | peer, ms (CPU ms) | gain |\n| --- | --- | --- | --- | --- |\n");
    for (const auto& [work, field_at] : contests) {
        const Field field = venue.wants(work) ? field_at(venue) : Field{};
        const std::vector<Timing> timings = median_rounds(field, venue.rounds);
        for (size_t index = 1; index < field.size(); ++index) {
            fmt::print("| {} | {} | {} | {} | {:.1f}× |\n", work, cell_of(timings[0]), field[index].name,
                       cell_of(timings[index]), timings[index].wall_ms / timings[0].wall_ms);
        }
    }
}

}  // namespace vidweir::benchmark
