// The C library beside libyuv and libswscale. Each call returns a finished frame.

#include "tests/benchmark/jobs.hpp"
#include "tests/benchmark/tables.hpp"
#include "tests/support/lent_frame.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace vidweir::benchmark {
namespace {

using testing::LentFrame;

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

Step our_step(const Venue& venue, const Trip& trip, std::optional<Size> damage = {}) {
    return library_step(untagged_format(pixel_format(trip.from), trip.from_size),
                        untagged_format(pixel_format(trip.to), trip.to_size), "",
                        {fmt::format("device={}", venue.device()->description().index),
                         trip.shrinks() ? "scale=area" : "scale=bilinear",
                         trip.has_bilinear_chroma ? "chroma=bilinear" : "chroma=nearest"},
                        damage);
}

Step libyuv_step(const Trip& trip, bool scales_first) {
    const Frame between = FramePool().frame(untagged_format(pixel_format(scales_first ? trip.from : trip.to),
                                                            scales_first ? trip.to_size : trip.from_size));
    const Step convert = libyuv_conversion(pixel_format(trip.from), pixel_format(trip.to), trip.has_bilinear_chroma);
    const Step scale = libyuv_scaling(*between.format.pixels);
    return trip.from_size == trip.to_size ? convert : [=](const Frame& in, const Frame& out) {
        (scales_first ? scale : convert)(in, between);
        (scales_first ? convert : scale)(between, out);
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

std::vector<Timing> race(const Venue& venue, const Trip& trip, const std::vector<Step>& steps) {
    const Frames frames = venue.frames(trip.from_size, trip.from);
    const Frame output = venue.device()->pool().frame(untagged_format(pixel_format(trip.to), trip.to_size));
    Field field;
    for (const Step& step : steps) {
        field.push_back(in_process("", frames, [step, output](const Frame& frame) { step(frame, output); }));
    }
    return median_rounds(field, venue.rounds, 150);
}

std::vector<Trip> trips() {
    constexpr Size hd{1280, 720};
    constexpr Size laptop{1366, 768};
    constexpr Size full{1920, 1080};
    constexpr Size ultra{3840, 2160};
    std::vector<Trip> all;
    for (const Size size : {Size{256, 256}, full}) {
        for (const char* format : {"nv12", "yuv420p", "yuv444p"}) {
            all.insert(all.end(), {{"bgr0", size, format, size}, {format, size, "bgr0", size}});
        }
        all.push_back({"yuv420p", size, "bgr0", size, true});
    }
    for (const auto& [small, large] : {std::pair{hd, full}, {laptop, full}, {full, ultra}, {hd, ultra}}) {
        all.insert(all.end(), {{"bgr0", large, "nv12", small}, {"nv12", small, "bgr0", large}});
    }
    return all;
}

std::string side_of(const std::string& format, Size size) {
    return fmt::format("{}×{} {}", size.width, size.height, format);
}

/// The largest square, in steps of 64, at which libyuv is the faster.
int break_even(const Venue& venue, const std::string& from, const std::string& to) {
    int side = 64;
    for (; side < 2048; side += 64) {
        const Trip trip{from, {side + 64, side + 64}, to, {side + 64, side + 64}};
        const auto timings = race(venue, trip, {our_step(venue, trip), libyuv_step(trip, true)});
        if (timings[0].wall_ms < timings[1].wall_ms) {
            break;
        }
    }
    return side;
}

}  // namespace

Step library_step(const VideoFormat& from, const VideoFormat& to, const std::string& chain,
                  std::vector<std::string> options, std::optional<Size> damage) {
    std::vector<const char*> texts(options.size() + 1);
    std::ranges::transform(options, texts.begin(), &std::string::c_str);
    const std::shared_ptr<vidweir_converter> converter(
        vidweir_open(from.pixels->name.c_str(), from.size.width, from.size.height, to.pixels->name.c_str(),
                     to.size.width, to.size.height, chain.c_str(), texts.data()),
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

void measure_library(const Venue& venue) {
    fmt::print(
        "\n| from | to | vidweir, ms (CPU ms) | libyuv, ms | gain | libswscale, ms | gain |\n"
        "| --- | --- | --- | --- | --- | --- | --- |\n");
    for (const Trip& trip : trips()) {
        const std::string name =
            fmt::format("{} | {}{}", side_of(trip.from, trip.from_size), side_of(trip.to, trip.to_size),
                        trip.has_bilinear_chroma ? ", bilinear chroma" : "");
        if (venue.wants(name)) {
            // At a third of the size, libyuv's scaler for RGB takes every third pixel and averages nothing.
            const bool may_scale_first = trip.from_size.width != 3 * trip.to_size.width;
            std::vector<Step> steps{our_step(venue, trip), swscale_step(trip), libyuv_step(trip, may_scale_first)};
            if (trip.from_size != trip.to_size) {
                steps.push_back(libyuv_step(trip, false));
            }
            const std::vector<Timing> all = race(venue, trip, steps);
            const double us = all[0].wall_ms;
            const double libyuv = std::min(all[2].wall_ms, all.back().wall_ms);
            fmt::print("| {} | {:.3f} ({:.2f}) | {:.3f} | {:.1f}× | {:.2f} | {:.1f}× |\n", name, us, all[0].cpu_ms,
                       libyuv, libyuv / us, all[1].wall_ms, all[1].wall_ms / us);
            static_cast<void>(std::fflush(stdout));
        }
    }
    fmt::print("\n| from | to | a damaged 64×64 at 1080p, µs | libyuv wins up to |\n| --- | --- | --- | --- |\n");
    for (const auto& [from, to] : {std::pair{"bgr0", "yuv420p"}, {"yuv420p", "bgr0"}}) {
        if (venue.wants("damage")) {
            const Trip trip{from, {1920, 1080}, to, {1920, 1080}, true};
            const Timing timing = race(venue, trip, {our_step(venue, trip, Size{64, 64})})[0];
            fmt::print("| {0} | {1} | {2:.0f} | {3}×{3} |\n", from, to, 1000 * timing.wall_ms,
                       break_even(venue, from, to));
        }
    }
}

}  // namespace vidweir::benchmark
