#pragma once

#include <random>

#include "tests/benchmark/opencv.hpp"

namespace vidweir::benchmark {

/// A piece of work, as we and each peer are told to do it.
struct Job {
    /// The same at every size.
    std::string name;
    std::string chain;
    std::string ffmpeg{};
    std::vector<PlaneWork> opencv{};
    /// If it only converts or scales, this is the method, and zimg and libyuv take part where they have it.
    std::string scaling{};
    /// If left out, 4:2:0 of the sweep's depth.
    std::string from{};
    std::string to{};
};

/// What jobs are made for. The same seed gives the same values at every size.
struct Setting {
    const Venue& venue;
    Size size;
    int depth = 8;
    std::mt19937 random{venue.seed};

    [[nodiscard]] std::string format() const { return depth == 8 ? "yuv420p" : "yuv420p10le"; }
    int whole(int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); }
    /// In hundredths.
    double real(double least, double most) {
        return whole(static_cast<int>(100 * least), static_cast<int>(100 * most)) / 100.0;
    }
    [[nodiscard]] Size scaled(double factor) const {
        return {2 * static_cast<int>(size.width * factor / 2), 2 * static_cast<int>(size.height * factor / 2)};
    }
};

constexpr std::array<Size, 6> sweep_sizes{
    {{320, 240}, {1280, 720}, {1437, 811}, {1920, 1080}, {3840, 2160}, {7680, 4320}}};

std::vector<Job> filter_jobs(Setting setting);
/// The wavelet, frequency and measuring filters.
std::vector<Job> laboratory_jobs(Setting setting);
/// Three to five filters each.
std::vector<Job> chain_jobs(Setting setting);
/// Those of up to four local filters at their defaults, which a GPU should hide behind its transfers.
std::vector<Job> default_chain_jobs(Setting setting);
/// Each pixel format of the depth, to and from 4:2:0.
std::vector<Job> format_jobs(const Setting& setting);

/// Each is empty if the library cannot do it. Chroma is upsampled by `nearest` unless it says otherwise.
Step libyuv_conversion(const PixelFormat& from, const PixelFormat& to, bool has_bilinear_chroma = false);
Step libyuv_scaling(const PixelFormat& pixels);
Step zimg_step(const VideoFormat& from, const VideoFormat& to, const std::string& method);

/// Through `vidweir_convert`, or with `damage` only that much of each frame, at a place that moves.
Step library_step(const VideoFormat& from, const VideoFormat& to, const std::string& chain,
                  std::vector<std::string> options, std::optional<Size> damage = {});

}  // namespace vidweir::benchmark
