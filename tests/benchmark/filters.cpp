#include <fmt/format.h>

#include <cmath>

#include "tests/benchmark/opencv.hpp"

namespace vidweir::benchmark {
namespace {

/// What OpenCV does to one plane; chroma has a `spacing` of 2. Each plane has its own `scratch`.
using PlaneWork = std::function<void(const cv::Mat& in, cv::Mat& out, int spacing, std::array<cv::Mat, 2>& scratch)>;

struct Job {
    std::string name;
    std::string chain;
    std::string ffmpeg;
    PlaneWork opencv{};
    std::string format = "yuv420p";
    std::string output = "yuv420p";
};

Contestant opencv(const Frames& frames, const PlaneWork& work) {
    // Results go round as many buffers as ours do.
    return in_process("OpenCV", frames,
                      [work, turn = 0, results = std::array<cv::Mat, 6>(),
                       scratch = std::array<std::array<cv::Mat, 2>, 3>()](const Frame& frame) mutable {
                          turn = 3 - turn;
                          for (int plane = 0; plane < 3; ++plane) {
                              work(matrix_of(frame, plane), results.at(turn + plane), plane == 0 ? 1 : 2,
                                   scratch.at(plane));
                          }
                      });
}

/// With maps that are made once, in fixed point, which is OpenCV's fastest way to warp.
PlaneWork remapped(const std::function<cv::Point2d(cv::Point2d, cv::Size)>& source_of) {
    return [=](const cv::Mat& in, cv::Mat& out, int, std::array<cv::Mat, 2>& maps) {
        if (maps[0].empty()) {
            cv::Mat2f map(in.size());
            const cv::Point2d centre(in.cols / 2.0, in.rows / 2.0);
            map.forEach([&](cv::Vec2f& source, const int* at) {
                source = cv::Point2f(centre + source_of(cv::Point2d(at[1], at[0]) - centre, in.size()));
            });
            cv::convertMaps(map, {}, maps[0], maps[1], CV_16SC2);
        }
        cv::remap(in, out, maps[0], maps[1], cv::INTER_LINEAR);
    };
}

std::string weights(int count, const char* separator) {
    std::vector<std::string> all;
    all.reserve(count);
    for (int index = 0; index < count; ++index) {
        all.push_back(fmt::format("0.0{}", 1 + index * 7 % 5));
    }
    return fmt::format("{}", fmt::join(all, separator));
}

Job convolution(int side) {
    return {fmt::format("`convolve`, {0}×{0}", side),
            fmt::format("convolve='{}'", fmt::join(std::vector(side, weights(side, " ")), ";")),
            side > 7 ? ""
                     : fmt::format("convolution='{0}:{0}:{0}'",
                                   fmt::join(std::vector(static_cast<size_t>(side) * side, 1), " ")),
            [side](const cv::Mat& in, cv::Mat& out, int spacing, auto&) {
                const int own = spacing == 1 ? side : side / 2 | 1;
                cv::filter2D(in, out, -1, cv::Mat1f(std::max(3, own), std::max(3, own), 0.02F));
            }};
}

Job median(int radius) {
    return {fmt::format("`median={}`", radius), fmt::format("median={}", radius),
            fmt::format("median={}:planes=1", radius), [radius](const cv::Mat& in, cv::Mat& out, int spacing, auto&) {
                if (radius >= spacing) {
                    cv::medianBlur(in, out, radius / spacing * 2 + 1);
                }
            }};
}

/// FFmpeg's own scaler maps tones from version 8 on.
std::string ffmpeg_tonemap(const Venue& venue) {
    static const bool can_scale =
        testing::has(testing::output_of(venue.folder, venue.ffmpeg + " -hide_banner -h filter=scale"), "out_transfer");
    return std::string("setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc,") +
           (can_scale
                ? "scale=out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709:intent=perceptual,format=yuv420p"
                : "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius,zscale=t=bt709:m=bt709:r=tv,"
                  "format=yuv420p");
}

std::vector<Job> jobs(const Venue& venue, Size size) {
    const std::string logo = VIDWEIR_SOURCE "/config/filters/logo.png";
    const auto [width, height] = size;
    return {
        {"`text`", "text=text=Door:clock=%T:size=40:box=true",
         "drawtext=text='Door %{localtime}':fontsize=40:fontcolor=white:box=1:boxcolor=black@0.6"},
        {"`overlay`", "overlay=" + logo, fmt::format("null[a];movie={}[b];[a][b]overlay", logo)},
        {"`mask`", "mask=300:200:400:300", "drawbox=300:200:400:300:black:fill",
         [](const cv::Mat& in, cv::Mat& out, int spacing, auto&) {
             in.copyTo(out);
             out({300 / spacing, 200 / spacing, 400 / spacing, 300 / spacing}) = 16;
         }},
        {"`flip`", "flip", "hflip", [](const cv::Mat& in, cv::Mat& out, int, auto&) { cv::flip(in, out, 1); }},
        {"`rotate=90`", "rotate=90", "transpose=clock",
         [](const cv::Mat& in, cv::Mat& out, int, auto&) { cv::rotate(in, out, cv::ROTATE_90_CLOCKWISE); }},
        {"`rotate=12`", "rotate=12", "rotate=12*PI/180", remapped([](cv::Point2d at, cv::Size) {
             return cv::Point2d(0.978 * at.x + 0.208 * at.y, 0.978 * at.y - 0.208 * at.x);
         })},
        {"`pad`", fmt::format("pad={}:{}", width + 200, height + 200), "pad=iw+200:ih+200:100:100",
         [](const cv::Mat& in, cv::Mat& out, int spacing, auto&) {
             const int side = 100 / spacing;
             cv::copyMakeBorder(in, out, side, side, side, side, cv::BORDER_CONSTANT);
         }},
        {"`pixelate`", "pixelate=16", "pixelize=16:16",
         [](const cv::Mat& in, cv::Mat& out, int spacing, auto& scratch) {
             cv::resize(in, scratch[0], {}, spacing / 16.0, spacing / 16.0, cv::INTER_AREA);
             cv::resize(scratch[0], out, in.size(), 0, 0, cv::INTER_NEAREST);
         }},
        {"`perspective`", "perspective=x0=120:y0=40:y1=60", "perspective=x0=120:y0=40:y1=60",
         remapped([](cv::Point2d at, cv::Size it) { return at * 0.95 / (1 - 0.06 * at.y / it.height); })},
        {"`lens`", "lens=k1=-0.2", "lenscorrection=k1=-0.2:i=bilinear", remapped([](cv::Point2d at, cv::Size it) {
             return at * (1 - 0.8 * at.dot(at) / (it.width * it.width + it.height * it.height));
         })},
        {"`lens`, fisheye", "lens=fov=180:pan=20",
         fmt::format("v360=fisheye:flat:ih_fov=320:iv_fov=180:h_fov=90:v_fov=59:yaw=20:w={}:h={}", width, height),
         remapped([](cv::Point2d at, cv::Size it) {
             return at * (std::atan(2 * cv::norm(at) / it.width) / (cv::norm(at) + 1e-9) * it.height / CV_PI);
         })},
        {"`deinterlace`", "deinterlace", "bwdif=send_frame"},
        {"`tonemap`", "tonemap=transfer=pq", ffmpeg_tonemap(venue), {}, "yuv420p10le"},
        {"`denoise`", "denoise", "hqdn3d"},
        median(1),
        median(2),
        median(8),
        convolution(3),
        convolution(7),
        convolution(15),
        {"`lut`, 33 a side", "lut=table.cube", "lut3d=table.cube,format=yuv420p"},
        {"`chromakey`", "chromakey", "chromakey=lime:0.15:0.05", {}, "yuv420p", "yuva420p"},
        {"`normalize`", "normalize", "normalize=independence=0,format=yuv420p",
         [](const cv::Mat& in, cv::Mat& out, int spacing, auto&) {
             if (spacing == 1) {
                 cv::normalize(in, out, 16, 235, cv::NORM_MINMAX);
             }
         }},
        {"`noise`", "noise", "noise=c0s=12:c0f=t"},
        {"`custom`, a vignette", "custom=" VIDWEIR_SOURCE "/config/filters/vignette.cl", "vignette=dither=0"},
    };
}

void write_cube(const Venue& venue) {
    constexpr int side = 33;
    std::string cube = "LUT_3D_SIZE 33\n";
    for (int at = 0; at < side * side * side; ++at) {
        const auto level = [&](int step) { return std::sqrt(at / step % side / (side - 1.0)); };
        cube += fmt::format("{:.5f} {:.5f} {:.5f}\n", level(1), level(side), level(side * side));
    }
    venue.folder.write("table.cube", cube);
    std::filesystem::current_path(venue.folder.path());
}

/// The cells of one size, and the gain over the faster peer.
std::pair<std::string, double> hold(const Venue& venue, const Job& job, const Frames& frames, int rounds) {
    Field field{ours(venue, frames, job.chain, job.output)};
    if (!job.ffmpeg.empty()) {
        field.push_back(ffmpeg_filters("FFmpeg", venue, venue.ffmpeg, frames, job.ffmpeg));
    }
    if (job.opencv) {
        field.push_back(opencv(frames, job.opencv));
    }
    const std::vector<Timing> timings = median_rounds(field, rounds);
    const auto best = std::ranges::min_element(timings.begin() + 1, timings.end(), {}, &Timing::wall_ms);
    const double gain = best->wall_ms / timings[0].wall_ms;
    return {fmt::format(" {:.2f} | {} {:.2f} | {:.1f}× |", timings[0].wall_ms, field[best - timings.begin()].name,
                        best->wall_ms, gain),
            gain};
}

void measure_marks(const Venue& venue, const Frames& frames, int rounds) {
    const std::string marks =
        "mask=300:200:300:200,text=clock=%T,overlay=" VIDWEIR_SOURCE "/config/filters/logo.png:anchor=bottom-right";
    const Contestant copy = in_process(
        "", frames, [pool = FramePool(), last = Frame()](const Frame& frame) mutable { last = pool.copy(frame); });
    for (const std::string chain : {"", "adjust=contrast=1.2", camera_chain}) {
        const std::vector<Timing> timings =
            median_rounds({copy, ours(venue, frames, chain, "yuv420p"),
                           ours(venue, frames, fmt::format("{},{}", chain, marks), "yuv420p")},
                          3 * rounds);
        const double more = timings[2].wall_ms - timings[1].wall_ms;
        fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.2f} |\n", frames[0].format.size.height,
                   chain == camera_chain ? "the camera chain"
                   : chain.empty()       ? "none"
                                         : "`adjust`",
                   more, timings[0].wall_ms, more / timings[0].wall_ms);
    }
}

}  // namespace

void measure_filters(const Venue& venue, const std::string& only, int rounds) {
    constexpr std::array<Size, 2> sizes{{{1920, 1080}, {3840, 2160}}};
    write_cube(venue);
    std::map<std::pair<int, std::string>, Frames> footage;
    const auto frames = [&](Size size, const std::string& format) -> const Frames& {
        Frames& known = footage[{size.height, format}];
        return known = known.empty() ? venue.frames(size, format) : known;
    };
    std::vector<double> gains;
    for (size_t index = 0; index < jobs(venue, sizes[0]).size(); ++index) {
        std::string row = "| " + jobs(venue, sizes[0])[index].name + " |";
        if (("filters " + row).find(only) == std::string::npos) {
            continue;
        }
        fmt::print("{}", gains.empty() ? "\n| filter | 1080p, ms | the faster peer | gain | 4K, ms | the faster peer | "
                                         "gain |\n| --- | --- | --- | --- | --- | --- | --- |\n"
                                       : "");
        for (const Size size : sizes) {
            const Job job = jobs(venue, size)[index];
            const auto [cells, gain] = hold(venue, job, frames(size, job.format), rounds);
            row += cells;
            gains.push_back(std::log(gain));
        }
        fmt::print("{}\n", row);
        static_cast<void>(std::fflush(stdout));
    }
    if (!gains.empty()) {
        fmt::print("\nThe geometric mean is {:.1f}×.\n", std::exp(cv::mean(gains)[0]));
    }
    if (std::string("marks").find(only) != std::string::npos) {
        fmt::print(
            "\n| rows | chain | with a mask, a clock and a logo, ms more | a copy, ms | copies |\n| --- | --- | --- | "
            "--- | --- |\n");
        for (const Size size : sizes) {
            measure_marks(venue, frames(size, "yuv420p"), rounds);
        }
    }
}

}  // namespace vidweir::benchmark
