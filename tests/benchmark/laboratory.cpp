#include <fmt/format.h>

#include <opencv2/calib3d.hpp>

#include "tests/benchmark/opencv.hpp"

namespace vidweir::benchmark {
namespace {

/// Each plane has its own `scratch`.
using Analysis = std::function<void(const cv::Mat& plane, std::array<cv::Mat, 6>& scratch)>;

struct Experiment {
    std::string name;
    std::string chain;
    Size size;
    std::string format;
    Analysis opencv{};
    /// The planes that it works on, and whether it changes them.
    int planes = 1;
    bool changes_picture = false;
};

void haar(const cv::Mat& plane, std::array<cv::Mat, 6>& scratch) {
    auto& [result, rows, sums, differences, first, second] = scratch;
    result.create(plane.size(), CV_8U);
    const cv::Mat pairs(plane.rows / 2, plane.cols, CV_8U, plane.data, 2 * plane.step);
    const cv::Mat below(plane.rows / 2, plane.cols, CV_8U, plane.data + plane.step, 2 * plane.step);
    cv::add(pairs, below, sums, cv::noArray(), CV_16S);
    cv::subtract(pairs, below, differences, cv::noArray(), CV_16S);
    for (int band = 0; band < 4; ++band) {
        if (band % 2 == 0) {
            first.create(pairs.rows, plane.cols / 2, CV_16S);
            second.create(first.size(), CV_16S);
            cv::split((band == 0 ? sums : differences).reshape(2), std::array{first, second}.data());
        }
        band % 2 == 0 ? cv::add(first, second, rows) : cv::subtract(first, second, rows);
        rows.convertTo(result({band % 2 * rows.cols, band / 2 * rows.rows, rows.cols, rows.rows}), CV_8U, 0.25,
                       band == 0 ? 0 : 128);
    }
}

void motion(const cv::Mat& plane, std::array<cv::Mat, 6>& scratch) {
    cv::absdiff(plane, scratch[0].empty() ? plane : scratch[0], scratch[1]);
    // Frames stay where they are, so it need not copy the one before.
    scratch[0] = plane;
    cv::threshold(scratch[1], scratch[1], 22, 255, cv::THRESH_BINARY);
    cv::countNonZero(scratch[1]);
    cv::boundingRect(scratch[1]);
}

void frequency(const cv::Mat& plane, std::array<cv::Mat, 6>& scratch) {
    auto& [padded, floats, spectrum, weights, restored, result] = scratch;
    const cv::Size size(cv::getOptimalDFTSize(plane.cols + 16), cv::getOptimalDFTSize(plane.rows + 16));
    if (weights.empty()) {
        weights = cv::Mat1f(size, 0.5F);
    }
    cv::copyMakeBorder(plane, padded, 8, size.height - plane.rows - 8, 8, size.width - plane.cols - 8,
                       cv::BORDER_REFLECT);
    padded.convertTo(floats, CV_32F);
    cv::dft(floats, spectrum);
    cv::multiply(spectrum, weights, spectrum);
    cv::dft(spectrum, restored, cv::DFT_INVERSE | cv::DFT_SCALE | cv::DFT_REAL_OUTPUT);
    restored({8, 8, plane.cols, plane.rows}).convertTo(result, CV_8U);
}

std::vector<Experiment> jobs(bool is_cpu) {
    constexpr Size full_hd{1920, 1080};
    const auto spot = [](const cv::Mat& plane, auto& scratch) {
        cv::threshold(plane, scratch[0], 191, 1, cv::THRESH_BINARY);
        cv::moments(scratch[0]);
    };
    const auto corners = [](const cv::Mat& plane, auto& scratch) {
        cv::goodFeaturesToTrack(plane, scratch[0], 100, 0.01, 3, cv::noArray(), 3, true);
    };
    const auto stereo = [matcher = cv::StereoBM::create(64, 9)](const cv::Mat& plane, auto& scratch) {
        matcher->compute(plane.colRange(0, 640), plane.colRange(640, 1280), scratch[0]);
    };
    return {
        {"`haar`, 1080p", "haar", full_hd, "yuv420p", haar, 3, true},
        {"`spot`, 1080p", "spot", full_hd, "yuv420p", spot},
        {"`motion`, 1080p", "motion", full_hd, "yuv420p", motion},
        {"`corners`, 1080p", "corners", full_hd, "yuv420p", corners},
        {"`radial_symmetry` with 6 radii, then `starburst`, 640×480 grey",
         "radial_symmetry,starburst",
         {640, 480},
         "gray"},
        {is_cpu ? "`frequency`, 720p" : "`frequency`, 1080p", "frequency", is_cpu ? Size{1280, 720} : full_hd,
         "yuv420p", frequency, 3, true},
        {"`hologram`, 20 iterations, 1080p grey", "hologram", full_hd, "gray", {}, 1, true},
        {"`disparity`, 64 levels, 2×640×480 grey", "disparity", {1280, 480}, "gray", stereo, 1, true},
    };
}

/// A plan that moves the same planes and does next to nothing with them. For a measurement, one row comes back.
Contestant transfers(const Venue& venue, const Frames& frames, const Experiment& job) {
    return job.changes_picture ? ours(venue, frames, "invert", job.format)
                               : ours(venue, frames, "crop=16:2:0:0,invert", "gray");
}

}  // namespace

void measure_laboratory(const Venue& venue, const std::string& only, int rounds) {
    const bool is_cpu = venue.device->description().type == "cpu";
    bool is_first = true;
    for (const Experiment& job : jobs(is_cpu)) {
        if (("laboratory " + job.name).find(only) == std::string::npos) {
            continue;
        }
        if (std::exchange(is_first, false)) {
            fmt::print("\n| work | vidweir, ms | a second | {} |\n| --- | --- | --- | --- | --- |\n",
                       is_cpu ? "OpenCV, ms | gain" : "transfers alone, ms | ratio");
        }
        const Frames frames = venue.frames(job.size, job.format);
        Field field{ours(venue, frames, job.chain, job.format)};
        if (!is_cpu) {
            field.push_back(transfers(venue, frames, job));
        } else if (job.opencv) {
            field.push_back(
                in_process("OpenCV", frames,
                           [&job, scratch = std::array<std::array<cv::Mat, 6>, 3>()](const Frame& frame) mutable {
                               for (int plane = 0; plane < job.planes; ++plane) {
                                   job.opencv(matrix_of(frame, plane), scratch.at(plane));
                               }
                           }));
        }
        const std::vector<Timing> timings = median_rounds(field, rounds);
        const double own = timings[0].wall_ms;
        const double other = timings.back().wall_ms;
        fmt::print("| {} | {:.3g} | {:.4g} | {} |\n", job.name, own, 1000 / own,
                   field.size() > 1 ? fmt::format("{:.3g} | {:.1f}×", other, is_cpu ? other / own : own / other) : "|");
        static_cast<void>(std::fflush(stdout));
    }
}

}  // namespace vidweir::benchmark
