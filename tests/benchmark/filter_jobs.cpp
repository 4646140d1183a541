// The sweep's jobs for the filters that cameras use, alone and in chains.

#include <fmt/format.h>

#include <cmath>

#include "tests/benchmark/jobs.hpp"

namespace vidweir::benchmark {
namespace {

using Maker = std::function<Job(Setting&)>;

Job named_by_chain(const std::string& chain, std::string ffmpeg, PlaneWork work = {}) {
    return {fmt::format("`{}`", chain), chain, std::move(ffmpeg),
            work ? std::vector{std::move(work)} : std::vector<PlaneWork>{}};
}

Job scaled_by(const Setting& setting, double factor, const std::string& method) {
    const Size size = setting.scaled(factor);
    const std::string chain = fmt::format("scale={}:{}", size.width, size.height);
    const int way = method == "area" ? cv::INTER_AREA : method == "bilinear" ? cv::INTER_LINEAR : cv::INTER_CUBIC;
    return {fmt::format("`scale` by {}, {}", factor, method),
            chain + ":" + method,
            chain + ":flags=" + method,
            {[=](const Canvas& it) {
                cv::resize(it.in, it.out, {size.width / it.spacing, size.height / it.spacing}, 0, 0, way);
            }},
            method};
}

Job blurred(double sigma) {
    return named_by_chain(fmt::format("blur={}", sigma), fmt::format("gblur={}", sigma),
                          [=](const Canvas& it) { cv::GaussianBlur(it.in, it.out, {}, sigma / it.spacing); });
}

Job sharpened(double sigma, double amount) {
    // FFmpeg's kernel is binomial, with a variance of a quarter of its steps.
    const int side = std::clamp(2 * static_cast<int>(std::lround(2 * sigma * sigma)) + 1, 3, 13);
    return named_by_chain(fmt::format("unsharp={}:{}", sigma, amount), fmt::format("unsharp={0}:{0}:{1}", side, amount),
                          on_luma([=](const Canvas& it) {
                              cv::GaussianBlur(it.in, it.scratch[0], {}, sigma);
                              cv::addWeighted(it.in, 1 + amount, it.scratch[0], -amount, 0, it.out);
                          }));
}

Job contrasted(const Setting& setting, double contrast) {
    // `eq` has only 8 bits.
    return named_by_chain(
        fmt::format("adjust=contrast={}", contrast),
        fmt::format(fmt::runtime(setting.depth == 8 ? "eq=contrast={}" : "lutyuv=y='(val-502)*{}+502'"), contrast),
        on_luma([=](const Canvas& it) { it.in.convertTo(it.out, -1, contrast, 125.5 * it.unit() * (1 - contrast)); }));
}

Job morphed(const std::string& name, int radius) {
    static const std::map<std::string, std::pair<int, std::vector<std::string>>> kinds{
        {"dilate", {cv::MORPH_DILATE, {"dilation"}}},
        {"erode", {cv::MORPH_ERODE, {"erosion"}}},
        {"open", {cv::MORPH_OPEN, {"erosion", "dilation"}}},
        {"close", {cv::MORPH_CLOSE, {"dilation", "erosion"}}}};
    std::vector<std::string> steps;
    for (const std::string& step : kinds.at(name).second) {
        for (int turn = 0; turn < radius; ++turn) {
            steps.push_back(step + (turn % 2 == 0 ? "=threshold1=0:threshold2=0" : ""));
        }
    }
    return named_by_chain(fmt::format("{}={}", name, radius), fmt::format("{}", fmt::join(steps, ",")),
                          [=](const Canvas& it) {
                              const int side = radius / it.spacing * 2 + 1;
                              if (side == 1) {
                                  it.out = it.in;
                              } else {
                                  cv::morphologyEx(it.in, it.out, kinds.at(name).first, cv::Mat1b(side, side, 1));
                              }
                          });
}

Job median(int radius) {
    return named_by_chain(
        fmt::format("median={}", radius),
        fmt::format("median={}:planes=1", radius) + (radius > 1 ? fmt::format(",median={}:planes=6", radius / 2) : ""),
        [=](const Canvas& it) {
            if (radius < it.spacing) {
                it.out = it.in;
            } else {
                cv::medianBlur(it.in, it.out, radius / it.spacing * 2 + 1);
            }
        });
}

Job convolution(Setting& setting, int side) {
    std::vector<std::string> rows(side);
    std::string whole_numbers;
    cv::Mat1f kernel(side, side);
    for (int at = 0; at < side * side; ++at) {
        const int weight = setting.whole(1, 9);
        kernel(at) = static_cast<float>(weight / (5.0 * side * side));
        rows[at / side] += fmt::format(" {:.5f}", kernel(at));
        whole_numbers += fmt::format(" {}", weight);
    }
    return {fmt::format("`convolve` {0}×{0}", side),
            fmt::format("convolve='{}'", fmt::join(rows, ";")),
            side > 7 ? "" : fmt::format("convolution='{0}:{0}:{0}'", whole_numbers),
            {[=](const Canvas& it) {
                const int own = std::max(3, side / it.spacing | 1);
                cv::filter2D(it.in, it.out, -1, kernel({0, 0, own, own}));
            }}};
}

Job inverted() {
    return named_by_chain("invert", "negate", [](const Canvas& it) { cv::bitwise_not(it.in, it.out); });
}

Job sobel() {
    return named_by_chain("sobel", "sobel=planes=1:scale=0.25", on_luma([](const Canvas& it) {
                              cv::Sobel(it.in, it.scratch[0], CV_32F, 1, 0);
                              cv::Sobel(it.in, it.scratch[1], CV_32F, 0, 1);
                              cv::magnitude(it.scratch[0], it.scratch[1], it.scratch[2]);
                              it.scratch[2].convertTo(it.out, it.in.depth(), 0.25);
                          }));
}

Job in_a_row(const std::vector<Job>& links) {
    Job job;
    for (const Job& link : links) {
        const char* comma = job.chain.empty() ? "" : ",";
        job.name += (job.chain.empty() ? "" : ", ") + link.name;
        job.ffmpeg += comma + link.ffmpeg;
        job.chain += comma + link.chain;
        job.opencv.push_back(link.opencv.at(0));
    }
    return job;
}

/// With maps that are made once, in fixed point, which is OpenCV's fastest way to warp.
PlaneWork remapped(const std::function<cv::Point2d(cv::Point2d, cv::Size)>& source_of) {
    return [=](const Canvas& it) {
        if (it.scratch[0].empty()) {
            cv::Mat2f map(it.in.size());
            const cv::Point2d centre(it.in.cols / 2.0, it.in.rows / 2.0);
            map.forEach([&](cv::Vec2f& source, const int* at) {
                source = cv::Point2f(centre + source_of(cv::Point2d(at[1], at[0]) - centre, it.in.size()));
            });
            cv::convertMaps(map, {}, it.scratch[0], it.scratch[1], CV_16SC2);
        }
        cv::remap(it.in, it.out, it.scratch[0], it.scratch[1], cv::INTER_LINEAR);
    };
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

/// Returns its path.
std::string write_cube(const Venue& venue) {
    constexpr int side = 33;
    std::string cube = "LUT_3D_SIZE 33\n";
    for (int at = 0; at < side * side * side; ++at) {
        const auto level = [&](int step) { return std::sqrt(at / step % side / (side - 1.0)); };
        cube += fmt::format("{:.5f} {:.5f} {:.5f}\n", level(1), level(side), level(side * side));
    }
    venue.folder.write("table.cube", cube);
    return venue.folder.path() / "table.cube";
}

std::vector<Job> geometry_jobs(Setting& setting) {
    const Size size = setting.size;
    const Size part = setting.scaled(setting.real(0.5, 0.9));
    const int degrees = setting.whole(3, 40);
    const double bend = setting.real(0.1, 0.3);
    const int block = 2 * setting.whole(4, 16);
    const std::string corners =
        fmt::format("perspective=x0={}:y0={}:y1={}", size.width / 16, size.height / 27, size.height / 18);
    Job shrunk = scaled_by(setting, setting.real(0.3, 0.9), "bicubic");
    // Its four taps leave most of the picture out, which is another job.
    shrunk.opencv.clear();
    return {
        shrunk,
        scaled_by(setting, setting.real(0.3, 0.9), "area"),
        scaled_by(setting, setting.real(1.05, 1.5), "bicubic"),
        scaled_by(setting, setting.real(1.05, 1.5), "bilinear"),
        {"`crop`", fmt::format("crop={}:{}:8:6", part.width, part.height),
         fmt::format("crop={}:{}:8:6", part.width, part.height)},
        {"`pad`",
         fmt::format("pad={}:{}", size.width + 200, size.height + 200),
         "pad=iw+200:ih+200:100:100",
         {[](const Canvas& it) {
             const int side = 100 / it.spacing;
             cv::copyMakeBorder(it.in, it.out, side, side, side, side, cv::BORDER_CONSTANT);
         }}},
        named_by_chain("flip", "hflip", [](const Canvas& it) { cv::flip(it.in, it.out, 1); }),
        named_by_chain("flip=vertical", "vflip"),
        named_by_chain("rotate=90", "transpose=clock",
                       [](const Canvas& it) { cv::rotate(it.in, it.out, cv::ROTATE_90_CLOCKWISE); }),
        named_by_chain(fmt::format("rotate={}", degrees), fmt::format("rotate={}*PI/180", degrees),
                       remapped([cosine = std::cos(degrees * CV_PI / 180), sine = std::sin(degrees * CV_PI / 180)](
                                    cv::Point2d at, cv::Size) {
                           return cv::Point2d(cosine * at.x + sine * at.y, cosine * at.y - sine * at.x);
                       })),
        {"`perspective`", corners, corners, {remapped([](cv::Point2d at, cv::Size it) {
             return at * 0.95 / (1 - 0.06 * at.y / it.height);
         })}},
        named_by_chain(fmt::format("lens=-{}", bend), fmt::format("lenscorrection=k1=-{}:i=bilinear", bend),
                       remapped([=](cv::Point2d at, cv::Size it) {
                           return at * (1 - 4 * bend * at.dot(at) / (it.width * it.width + it.height * it.height));
                       })),
        named_by_chain("lens=fov=180:pan=20",
                       fmt::format("v360=fisheye:flat:ih_fov=320:iv_fov=180:h_fov=90:v_fov=59:yaw=20:w={}:h={}",
                                   size.width, size.height),
                       remapped([](cv::Point2d at, cv::Size it) {
                           return at *
                                  (std::atan(2 * cv::norm(at) / it.width) / (cv::norm(at) + 1e-9) * it.height / CV_PI);
                       })),
        named_by_chain(fmt::format("pixelate={}", block), fmt::format("pixelize={0}:{0}", block),
                       [=](const Canvas& it) {
                           cv::resize(it.in, it.scratch[0], {}, 1.0 * it.spacing / block, 1.0 * it.spacing / block,
                                      cv::INTER_AREA);
                           cv::resize(it.scratch[0], it.out, it.in.size(), 0, 0, cv::INTER_NEAREST);
                       }),
    };
}

std::vector<Job> neighbourhood_jobs(Setting& setting) {
    const double amount = setting.real(0.3, 1.5);
    return {
        blurred(setting.real(0.7, 3)),
        blurred(setting.real(6, 20)),
        sharpened(setting.real(0.7, 1.7), amount),
        named_by_chain("laplacian=0.05", "", on_luma([](const Canvas& it) {
                           cv::Laplacian(it.in, it.scratch[0], it.in.depth() == CV_8U ? CV_16S : CV_32F, 1);
                           cv::convertScaleAbs(it.scratch[0], it.out, 1 / it.unit());
                           cv::threshold(it.out, it.out, 0.05 * 219, 255, cv::THRESH_BINARY);
                       })),
        sobel(),
        morphed("dilate", 1),
        morphed("erode", setting.whole(2, 9)),
        morphed("open", setting.whole(1, 4)),
        morphed("close", setting.whole(2, 6)),
        median(1),
        median(2),
        median(setting.whole(3, 9)),
        convolution(setting, 3),
        convolution(setting, 7),
        convolution(setting, 15),
        named_by_chain("deinterlace", "bwdif=send_frame"),
        named_by_chain("denoise", "hqdn3d"),
    };
}

std::vector<Job> colour_jobs(Setting& setting) {
    const std::string cube = write_cube(setting.venue);
    const std::string back = ",format=" + setting.format();
    const double gamma = setting.real(0.6, 1.8);
    const double saturation = setting.real(0.5, 1.8);
    const int hue = setting.whole(-60, 60);
    std::vector<Job> jobs{
        named_by_chain("grayscale", "hue=s=0",
                       [](const Canvas& it) {
                           if (it.spacing == 1) {
                               it.out = it.in;
                           } else {
                               it.out.create(it.in.size(), it.in.type());
                               it.out = 128 * it.unit();
                           }
                       }),
        contrasted(setting, setting.real(1.05, 1.6)),
        named_by_chain(fmt::format("adjust=gamma={}:saturation={}:hue={}", gamma, saturation, hue),
                       fmt::format("lutyuv=y='gammaval(1/{})',hue={}:{}", gamma, hue, saturation)),
        inverted(),
        named_by_chain("threshold", "lutyuv=y='if(gt(2*val,minval+maxval),maxval,minval)'",
                       on_luma([](const Canvas& it) {
                           cv::threshold(it.in, it.out, 125 * it.unit(), 235 * it.unit(), cv::THRESH_BINARY);
                       })),
        {"`lut`, 33 a side", "lut=" + cube, "lut3d=" + cube + back},
        {.name = "`chromakey`",
         .chain = "chromakey",
         .ffmpeg = "chromakey=lime:0.15:0.05",
         .to = setting.depth == 8 ? "yuva420p" : "yuva444p16le"},
        named_by_chain("normalize", "normalize=independence=0" + back, on_luma([](const Canvas& it) {
                           cv::normalize(it.in, it.out, 16 * it.unit(), 235 * it.unit(), cv::NORM_MINMAX);
                       })),
        // At 10 bits, these two of FFmpeg's work through 8.
        named_by_chain("noise", "noise=c0s=12:c0f=t" + back),
        {"`custom`, a vignette", "custom=" VIDWEIR_SOURCE "/config/filters/vignette.cl", "vignette=dither=0" + back},
    };
    if (setting.depth > 8) {
        jobs.push_back({.name = "`tonemap`",
                        .chain = "tonemap=transfer=pq",
                        .ffmpeg = ffmpeg_tonemap(setting.venue),
                        .to = "yuv420p"});
    }
    return jobs;
}

std::vector<Job> mark_jobs(const Setting& setting) {
    const std::string logo = VIDWEIR_SOURCE "/config/filters/logo.png";
    const Size box = setting.scaled(0.25);
    const std::string place = fmt::format("{0}:{1}:{0}:{1}", box.width, box.height);
    return {
        {"`text`", "text=text=Door:clock=%T:size=40:box=true",
         "drawtext=text='Door %{localtime}':fontsize=40:fontcolor=white:box=1:boxcolor=black@0.6"},
        {"`overlay`", "overlay=" + logo,
         fmt::format("null[a];movie={}[b];[a][b]overlay=format={}", logo, setting.depth == 8 ? "yuv420" : "yuv420p10")},
        {"`mask`",
         "mask=" + place,
         fmt::format("drawbox={}:black:fill,format={}", place, setting.format()),
         {[=](const Canvas& it) {
             const cv::Size own(box.width / it.spacing, box.height / it.spacing);
             it.in.copyTo(it.out);
             it.out({own, own}) = 16;
         }}},
    };
}

}  // namespace

std::vector<Job> filter_jobs(Setting setting) {
    std::vector<Job> jobs;
    for (const auto& group :
         {geometry_jobs(setting), neighbourhood_jobs(setting), colour_jobs(setting), mark_jobs(setting)}) {
        jobs.append_range(group);
    }
    return jobs;
}

std::vector<Job> chain_jobs(Setting setting) {
    std::vector<Job> jobs;
    for (const int length : {3, 3, 4, 4, 5, 5}) {
        const double amount = setting.real(0.3, 1.5);
        std::vector<Job> pool{scaled_by(setting, setting.real(0.4, 0.9), "area"),
                              blurred(setting.real(0.7, 3)),
                              sharpened(setting.real(0.7, 1.7), amount),
                              contrasted(setting, setting.real(1.05, 1.6)),
                              morphed("dilate", setting.whole(1, 3)),
                              morphed("open", 1),
                              median(1),
                              convolution(setting, 3),
                              inverted(),
                              sobel()};
        while (count_of(pool) > length) {
            pool.erase(pool.begin() + setting.whole(0, count_of(pool) - 1));
        }
        jobs.push_back(in_a_row(pool));
    }
    return jobs;
}

std::vector<Job> default_chain_jobs(Setting setting) {
    return {in_a_row({blurred(1), sharpened(1, 0.6), contrasted(setting, 1.2)}),
            in_a_row({median(1), blurred(1), sobel(), morphed("dilate", 1)}),
            in_a_row({morphed("open", 1), sharpened(1, 0.6), blurred(1), inverted()})};
}

}  // namespace vidweir::benchmark
