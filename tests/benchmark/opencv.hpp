#pragma once

#include <opencv2/imgproc.hpp>

#include "tests/benchmark/contest.hpp"

namespace vidweir::benchmark {

/// One plane's turn. The matrices last from frame to frame, and each plane has its own.
struct Canvas {
    cv::Mat in;
    /// Made the same as `in` to leave the plane alone.
    cv::Mat& out;
    /// 2 for chroma.
    int spacing;
    std::array<cv::Mat, 5>& scratch;

    /// What a code of 8 bits is worth.
    [[nodiscard]] double unit() const { return in.depth() == CV_8U ? 1 : 4; }
};

using PlaneWork = std::function<void(const Canvas&)>;

inline PlaneWork on_luma(PlaneWork work) {
    return [work = std::move(work)](const Canvas& it) {
        if (it.spacing == 1) {
            work(it);
        } else {
            it.out = it.in;
        }
    };
}

/// The works one after another, on each plane of 4:2:0.
inline Contestant opencv(const Frames& frames, const std::vector<PlaneWork>& works) {
    struct Memory {
        cv::Mat out;
        /// The result before, which whoever takes results would still have.
        cv::Mat last;
        std::array<cv::Mat, 5> scratch;
    };
    return in_process("OpenCV", frames,
                      [works, memory = std::vector<Memory>(3 * works.size())](const Frame& frame) mutable {
                          const PixelFormat& pixels = *frame.format.pixels;
                          for (int plane = 0; plane < 3; ++plane) {
                              const auto [width, height] = pixels.component_size(plane, frame.format.size);
                              const Plane& rows = frame.planes.at(plane);
                              cv::Mat picture(height, width, pixels.depth > 8 ? CV_16U : CV_8U, rows.data, rows.stride);
                              for (size_t index = 0; index < works.size(); ++index) {
                                  auto& [out, last, scratch] = memory[3 * index + plane];
                                  if (index + 1 == works.size()) {
                                      std::swap(out, last);
                                  }
                                  works[index]({picture, out, plane == 0 ? 1 : 2, scratch});
                                  picture = out;
                              }
                          }
                      });
}

}  // namespace vidweir::benchmark
