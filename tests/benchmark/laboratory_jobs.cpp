// The sweep's jobs for the wavelet, frequency and measuring filters.

#include <opencv2/calib3d.hpp>

#include "tests/benchmark/jobs.hpp"

namespace vidweir::benchmark {
namespace {

void haar(const Canvas& it) {
    auto& [rows, sums, differences, first, second] = it.scratch;
    const cv::Mat& plane = it.in;
    it.out.create(plane.size(), plane.type());
    const cv::Mat pairs(plane.rows / 2, plane.cols / 2 * 2, plane.type(), plane.data, 2 * plane.step);
    const cv::Mat below(pairs.size(), plane.type(), plane.data + plane.step, 2 * plane.step);
    cv::add(pairs, below, sums, cv::noArray(), CV_16S);
    cv::subtract(pairs, below, differences, cv::noArray(), CV_16S);
    for (int band = 0; band < 4; ++band) {
        if (band % 2 == 0) {
            first.create(pairs.rows, plane.cols / 2, CV_16S);
            second.create(first.size(), CV_16S);
            cv::split((band == 0 ? sums : differences).reshape(2), std::array{first, second}.data());
        }
        band % 2 == 0 ? cv::add(first, second, rows) : cv::subtract(first, second, rows);
        rows.convertTo(it.out({band % 2 * rows.cols, band / 2 * rows.rows, rows.cols, rows.rows}), plane.type(), 0.25,
                       band == 0 ? 0 : 128 * it.unit());
    }
}

void motion(const Canvas& it) {
    auto& [before, change, marks, unused, spare] = it.scratch;
    cv::absdiff(it.in, before.empty() ? it.in : before, change);
    // Frames stay where they are, so it need not copy the one before.
    before = it.in;
    cv::compare(change, 22 * it.unit(), marks, cv::CMP_GT);
    cv::countNonZero(marks);
    cv::boundingRect(marks);
}

/// To the frequencies and back, so many times, with one product in between.
PlaneWork transformed(int times, bool is_complex) {
    return [=](const Canvas& it) {
        auto& [padded, floats, spectrum, weights, restored] = it.scratch;
        const cv::Size size(cv::getOptimalDFTSize(it.in.cols + 16), cv::getOptimalDFTSize(it.in.rows + 16));
        cv::copyMakeBorder(it.in, padded, 8, size.height - it.in.rows - 8, 8, size.width - it.in.cols - 8,
                           cv::BORDER_REFLECT);
        padded.convertTo(floats, CV_32F);
        for (int turn = 0; turn < times; ++turn) {
            cv::dft(turn == 0 ? floats : restored, spectrum, is_complex ? cv::DFT_COMPLEX_OUTPUT : 0);
            if (weights.empty()) {
                weights = cv::Mat(size, spectrum.type(), cv::Scalar::all(0.5));
            }
            cv::multiply(spectrum, weights, spectrum);
            cv::dft(spectrum, restored, cv::DFT_INVERSE | cv::DFT_SCALE | (is_complex ? 0 : cv::DFT_REAL_OUTPUT));
        }
        restored({8, 8, it.in.cols, it.in.rows}).convertTo(it.out, it.in.depth());
    };
}

void spectrum(const Canvas& it) {
    auto& [floats, numbers, real, imaginary, sizes] = it.scratch;
    it.in.convertTo(floats, CV_32F);
    cv::dft(floats, numbers, cv::DFT_COMPLEX_OUTPUT);
    cv::extractChannel(numbers, real, 0);
    cv::extractChannel(numbers, imaginary, 1);
    cv::magnitude(real, imaginary, sizes);
    cv::log(sizes, sizes);
    sizes.convertTo(it.out, it.in.depth(), 10);
}

}  // namespace

std::vector<Job> laboratory_jobs(Setting setting) {
    const auto spot = [](const Canvas& it) {
        cv::threshold(it.in, it.out, 191 * it.unit(), 1, cv::THRESH_BINARY);
        cv::moments(it.out);
    };
    const auto corners = [](const Canvas& it) {
        it.in.convertTo(it.scratch[0], it.in.depth() == CV_8U ? CV_8U : CV_32F);
        cv::goodFeaturesToTrack(it.scratch[0], it.out, 100, 0.01, 3, cv::noArray(), 3, true);
    };
    const auto stereo = [matcher = cv::StereoBM::create(64, 9)](const Canvas& it) {
        const int half = it.in.cols / 2;
        matcher->compute(it.in.colRange(0, half), it.in.colRange(half, 2 * half), it.out);
    };
    const std::string frequency = fmt::format("frequency=sigma={}", setting.real(1, 3));
    std::vector<Job> jobs{
        {"`haar`", "haar", "", {haar}},
        {"`wavelet_denoise`", "wavelet_denoise", "vaguedenoiser=nsteps=2"},
        {"`frequency`", frequency, "", {transformed(1, false)}},
        {"`spectrum`", "spectrum", "", {on_luma(spectrum)}},
        {"`hologram=2`", "hologram=2", "", {on_luma(transformed(2, true))}},
        {"`propagate`", "propagate", "", {on_luma(transformed(1, true))}},
        {"`spot`", "spot", "", {on_luma(spot)}},
        {"`motion`", "motion", "", {on_luma(motion)}},
        {"`corners`", "corners", "", {on_luma(corners)}},
        {"`radial_symmetry`", "radial_symmetry"},
        {"`starburst`", "starburst"},
    };
    if (setting.size.width % 2 == 0) {
        jobs.push_back({"`disparity`", "disparity", "", {on_luma(stereo)}});
    }
    return jobs;
}

}  // namespace vidweir::benchmark
