#pragma once

#include <opencv2/imgproc.hpp>

#include "tests/benchmark/contest.hpp"

namespace vidweir::benchmark {

inline cv::Mat matrix_of(const Frame& frame, int plane) {
    const Size size = frame.plane_bytes(plane);
    return {size.height, size.width, CV_8U, frame.planes.at(plane).data,
            static_cast<size_t>(frame.planes.at(plane).stride)};
}

}  // namespace vidweir::benchmark
