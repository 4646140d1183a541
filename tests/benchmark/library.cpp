// The C library beside libyuv and libswscale. Each call returns a finished frame.

#include <libyuv.h>

#include "tests/benchmark/contest.hpp"
#include "tests/support/lent_frame.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace vidweir::benchmark {
namespace {

using testing::LentFrame;
using Step = std::function<void(const Frame&, const Frame&)>;

struct Trip {
    std::string from;
    Size from_size;
    std::string to;
    Size to_size;
    bool has_bilinear_chroma = false;

    [[nodiscard]] bool shrinks() const { return to_size.width < from_size.width; }
};

void require(bool is_well) {
    if (!is_well) {
        throw std::runtime_error(vidweir_error());
    }
}

/// With `damage`, only that much of each frame is converted, at a place that moves.
Step library_step(const Venue& venue, const Trip& trip, std::optional<Size> damage = {}) {
    const std::string device = fmt::format("device={}", venue.device->description().index);
    const std::array<const char*, 4> options{device.c_str(), trip.shrinks() ? "scale=area" : "scale=bilinear",
                                             trip.has_bilinear_chroma ? "chroma=bilinear" : "chroma=nearest", nullptr};
    const std::shared_ptr<vidweir_converter> converter(
        vidweir_open(trip.from.c_str(), trip.from_size.width, trip.from_size.height, trip.to.c_str(),
                     trip.to_size.width, trip.to_size.height, nullptr, options.data()),
        vidweir_close);
    require(converter != nullptr);
    return [converter, damage, turn = int64_t{0}](const Frame& in, const Frame& out) mutable {
        const LentFrame input(in);
        const LentFrame output(out);
        if (!damage) {
            return require(vidweir_convert(converter.get(), &input, &output) == 0);
        }
        ++turn;
        const vidweir_rectangle place{static_cast<int>(turn * 331 % (in.format.size.width - damage->width)),
                                      static_cast<int>(turn * 173 % (in.format.size.height - damage->height)),
                                      damage->width, damage->height};
        require(vidweir_convert_damage(converter.get(), &input, &output, &place, 1) == 0);
    };
}

/// The arguments that libyuv takes for the first `planes` of a frame.
template <int... planes>
auto rows_of(const Frame& frame) {
    return std::tuple_cat(std::tuple{frame.planes[planes].data, static_cast<int>(frame.planes[planes].stride)}...);
}

auto sides_of(const Frame& frame) {
    return std::tuple{frame.format.size.width, frame.format.size.height};
}

void libyuv_convert(const Frame& in, const Frame& out, bool has_bilinear_chroma) {
    using namespace libyuv;
    const auto call = [&](auto function, auto from, auto to, auto... rest) {
        std::apply(function, std::tuple_cat(from, to, sides_of(in), std::tuple{rest...}));
    };
    const auto with_matrix = std::tuple_cat(rows_of<0>(out), std::tuple{&kYuvH709Constants});
    const std::string& from = in.format.pixels->name;
    const std::string& to = out.format.pixels->name;
    if (to == "nv12") {
        call(ARGBToNV12, rows_of<0>(in), rows_of<0, 1>(out));
    } else if (from == "bgr0") {
        call(to == "yuv420p" ? ARGBToI420 : ARGBToI444, rows_of<0>(in), rows_of<0, 1, 2>(out));
    } else if (from == "nv12") {
        call(NV12ToARGBMatrix, rows_of<0, 1>(in), with_matrix);
    } else if (has_bilinear_chroma) {
        call(I420ToARGBMatrixFilter, rows_of<0, 1, 2>(in), with_matrix, kFilterBilinear);
    } else {
        call(from == "yuv420p" ? I420ToARGBMatrix : I444ToARGBMatrix, rows_of<0, 1, 2>(in), with_matrix);
    }
}

void libyuv_scale(const Frame& in, const Frame& out) {
    using namespace libyuv;
    const auto call = [&](auto function, auto from, auto to) {
        std::apply(function, std::tuple_cat(from, sides_of(in), to, sides_of(out), std::tuple{kFilterBox}));
    };
    const std::string& name = in.format.pixels->name;
    if (name == "bgr0") {
        call(ARGBScale, rows_of<0>(in), rows_of<0>(out));
    } else if (name == "nv12") {
        call(NV12Scale, rows_of<0, 1>(in), rows_of<0, 1>(out));
    } else {
        call(name == "yuv420p" ? I420Scale : I444Scale, rows_of<0, 1, 2>(in), rows_of<0, 1, 2>(out));
    }
}

Step libyuv_step(const Trip& trip, bool scales_first) {
    const Frame between = FramePool().frame(untagged_format(pixel_format(scales_first ? trip.from : trip.to),
                                                            scales_first ? trip.to_size : trip.from_size));
    return [=](const Frame& in, const Frame& out) {
        if (trip.from_size == trip.to_size) {
            libyuv_convert(in, out, trip.has_bilinear_chroma);
        } else if (scales_first) {
            libyuv_scale(in, between);
            libyuv_convert(between, out, trip.has_bilinear_chroma);
        } else {
            libyuv_convert(in, between, trip.has_bilinear_chroma);
            libyuv_scale(between, out);
        }
    };
}

Step swscale_step(const Trip& trip) {
    const int flags = (trip.shrinks() ? SWS_AREA : SWS_BILINEAR) |
                      (trip.has_bilinear_chroma ? SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND : 0);
    const std::shared_ptr<SwsContext> context(
        sws_getContext(trip.from_size.width, trip.from_size.height, av_get_pix_fmt(trip.from.c_str()),
                       trip.to_size.width, trip.to_size.height, av_get_pix_fmt(trip.to.c_str()), flags, nullptr,
                       nullptr, nullptr),
        sws_freeContext);
    return [context](const Frame& in, const Frame& out) {
        const auto strides = [](const Frame& frame) {
            std::array<int, max_planes> each{};
            std::ranges::transform(frame.planes, each.begin(), &Plane::stride);
            return each;
        };
        sws_scale(context.get(), LentFrame(in).planes, strides(in).data(), 0, in.format.size.height,
                  LentFrame(out).planes, strides(out).data());
    };
}

std::vector<Timing> race(const Venue& venue, const Trip& trip, const std::vector<Step>& steps, int rounds) {
    const Frames frames = venue.frames(trip.from_size, trip.from);
    const Frame output = venue.device->pool().frame(untagged_format(pixel_format(trip.to), trip.to_size));
    Field field;
    for (const Step& step : steps) {
        field.push_back(in_process("", frames, [step, output](const Frame& frame) { step(frame, output); }));
    }
    return median_rounds(field, rounds);
}

std::vector<Trip> trips() {
    constexpr Size hd{1280, 720};
    constexpr Size laptop{1366, 768};
    constexpr Size full{1920, 1080};
    constexpr Size ultra{3840, 2160};
    std::vector<Trip> all;
    for (const Size size : {Size{256, 256}, laptop, full, ultra}) {
        for (const char* format : {"nv12", "yuv420p", "yuv444p"}) {
            all.insert(all.end(), {{"bgr0", size, format, size}, {format, size, "bgr0", size}});
        }
        all.push_back({"yuv420p", size, "bgr0", size, true});
    }
    for (const auto& [small, large] : {std::pair{hd, full}, {laptop, full}, {full, ultra}, {hd, ultra}}) {
        for (const char* format : {"nv12", "yuv420p", "yuv444p"}) {
            all.insert(all.end(), {{"bgr0", large, format, small}, {format, small, "bgr0", large}});
        }
    }
    return all;
}

std::string side_of(const std::string& format, Size size) {
    return fmt::format("{}×{} {}", size.width, size.height, format);
}

/// The largest square, in steps of 64, at which libyuv is the faster.
int break_even(const Venue& venue, const std::string& from, const std::string& to, int rounds) {
    int side = 64;
    for (; side < 2048; side += 64) {
        const Trip trip{from, {side + 64, side + 64}, to, {side + 64, side + 64}};
        const auto timings = race(venue, trip, {library_step(venue, trip), libyuv_step(trip, true)}, rounds);
        if (timings[0].wall_ms < timings[1].wall_ms) {
            break;
        }
    }
    return side;
}

}  // namespace

void measure_library(const Venue& venue, const std::string& only, int rounds) {
    const auto is_wanted = [&](const std::string& name) { return testing::has("library: " + name, only); };
    fmt::print(
        "\n| from | to | vidweir, ms (CPU ms) | libyuv, ms | gain | libswscale, ms | gain |\n"
        "| --- | --- | --- | --- | --- | --- | --- |\n");
    for (const Trip& trip : trips()) {
        const std::string name =
            fmt::format("{} | {}{}", side_of(trip.from, trip.from_size), side_of(trip.to, trip.to_size),
                        trip.has_bilinear_chroma ? ", bilinear chroma" : "");
        if (is_wanted(name)) {
            // At a third of the size, libyuv's scaler for RGB takes every third pixel and averages nothing.
            const bool may_scale_first = trip.from_size.width != 3 * trip.to_size.width;
            std::vector<Step> steps{library_step(venue, trip), swscale_step(trip), libyuv_step(trip, may_scale_first)};
            if (trip.from_size != trip.to_size) {
                steps.push_back(libyuv_step(trip, false));
            }
            const std::vector<Timing> all = race(venue, trip, steps, rounds);
            const double us = all[0].wall_ms;
            const double libyuv = std::min(all[2].wall_ms, all.back().wall_ms);
            fmt::print("| {} | {:.3f} ({:.2f}) | {:.3f} | {:.1f}× | {:.2f} | {:.1f}× |\n", name, us, all[0].cpu_ms,
                       libyuv, libyuv / us, all[1].wall_ms, all[1].wall_ms / us);
            static_cast<void>(std::fflush(stdout));
        }
    }
    fmt::print("\n| from | to | a damaged 64×64 at 1080p, µs | libyuv wins up to |\n| --- | --- | --- | --- |\n");
    for (const auto& [from, to] : {std::pair{"bgr0", "yuv420p"}, {"yuv420p", "bgr0"}}) {
        if (is_wanted("damage")) {
            const Trip trip{from, {1920, 1080}, to, {1920, 1080}, true};
            const Timing timing = race(venue, trip, {library_step(venue, trip, Size{64, 64})}, rounds)[0];
            fmt::print("| {0} | {1} | {2:.0f} | {3}×{3} |\n", from, to, 1000 * timing.wall_ms,
                       break_even(venue, from, to, rounds));
        }
    }
}

}  // namespace vidweir::benchmark
