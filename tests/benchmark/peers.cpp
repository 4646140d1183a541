#include <libyuv.h>

#include <opencv2/imgproc.hpp>
#include <zimg++.hpp>

#include "tests/benchmark/opencv.hpp"

namespace vidweir::benchmark {
namespace {

/// Times a peer that writes each frame's result into a pooled frame.
Contestant into_pool(std::string name, const Frames& frames, Size size, const std::string& format,
                     std::function<void(const Frame&, const Frame&)> convert) {
    return in_process(std::move(name), frames,
                      [pool = FramePool(), output = untagged_format(pixel_format(format), size),
                       convert = std::move(convert)](const Frame& frame) { convert(frame, pool.frame(output)); });
}

int stride(const Frame& frame, int plane) {
    return static_cast<int>(frame.planes.at(plane).stride);
}

zimgxx::zimage_format zimg_format(Size size, bool is_rgb) {
    zimgxx::zimage_format format;
    format.width = size.width;
    format.height = size.height;
    format.pixel_type = ZIMG_PIXEL_BYTE;
    format.subsample_w = format.subsample_h = is_rgb ? 0 : 1;
    format.color_family = is_rgb ? ZIMG_COLOR_RGB : ZIMG_COLOR_YUV;
    format.matrix_coefficients = is_rgb ? ZIMG_MATRIX_RGB : ZIMG_MATRIX_BT709;
    format.pixel_range = is_rgb ? ZIMG_RANGE_FULL : ZIMG_RANGE_LIMITED;
    return format;
}

template <class Buffer>
Buffer zimg_buffer(const Frame& frame) {
    Buffer buffer;
    for (int plane = 0; plane < 3; ++plane) {
        buffer.data(plane) = frame.planes.at(plane).data;
        buffer.stride(plane) = stride(frame, plane);
        buffer.mask(plane) = ZIMG_BUFFER_MAX;
    }
    return buffer;
}

}  // namespace

Contestant libyuv_to_bgra(const Frames& frames) {
    return into_pool("libyuv", frames, frames[0].format.size, "bgra", [](const Frame& in, const Frame& out) {
        libyuv::H420ToARGB(in.planes[0].data, stride(in, 0), in.planes[1].data, stride(in, 1), in.planes[2].data,
                           stride(in, 2), out.planes[0].data, stride(out, 0), in.format.size.width,
                           in.format.size.height);
    });
}

Contestant libyuv_from_bgra(const Frames& frames) {
    return into_pool("libyuv", frames, frames[0].format.size, "yuv420p", [](const Frame& in, const Frame& out) {
        libyuv::ARGBToI420(in.planes[0].data, stride(in, 0), out.planes[0].data, stride(out, 0), out.planes[1].data,
                           stride(out, 1), out.planes[2].data, stride(out, 2), in.format.size.width,
                           in.format.size.height);
    });
}

Contestant zimg(const Frames& frames, Size size, const std::string& format) {
    const bool to_rgb = format == "gbrp";
    zimgxx::zfilter_graph_builder_params parameters;
    parameters.cpu_type = ZIMG_CPU_AUTO_64B;
    parameters.resample_filter = ZIMG_RESIZE_BICUBIC;
    parameters.resample_filter_uv = to_rgb ? ZIMG_RESIZE_BILINEAR : ZIMG_RESIZE_BICUBIC;
    parameters.filter_param_a = parameters.filter_param_a_uv = 0;
    parameters.filter_param_b = parameters.filter_param_b_uv = 0.5;
    const auto graph = std::make_shared<zimgxx::FilterGraph>(
        zimgxx::FilterGraph::build(zimg_format(frames[0].format.size, false), zimg_format(size, to_rgb), &parameters));
    return into_pool(
        "zimg", frames, size, format,
        [graph, scratch = FramePool::allocate_ordinary(graph->get_tmp_size())](const Frame& in, const Frame& out) {
            graph->process(zimg_buffer<zimgxx::zimage_buffer_const>(in), zimg_buffer<zimgxx::zimage_buffer>(out),
                           scratch.get());
        });
}

Contestant opencv_camera_chain(const Frames& frames) {
    return into_pool("OpenCV", frames, {1280, 720}, "yuv420p",
                     [scaled = std::array<cv::Mat, 3>(), soft = cv::Mat()](const Frame& in, const Frame& out) mutable {
                         for (int plane = 0; plane < 3; ++plane) {
                             const cv::Mat result = matrix_of(out, plane);
                             const int taps = plane == 0 ? 9 : 5;
                             cv::resize(matrix_of(in, plane), scaled.at(plane), result.size(), 0, 0, cv::INTER_CUBIC);
                             cv::GaussianBlur(scaled.at(plane), result, {taps, taps}, plane == 0 ? 1 : 0.5);
                         }
                         // Unsharp and contrast are one weighted sum.
                         const cv::Mat luma = matrix_of(out, 0);
                         cv::GaussianBlur(luma, soft, {13, 13}, 1.5);
                         cv::addWeighted(luma, 2 * 1.2, soft, -1.2, -0.2 * 125.5, luma);
                     });
}

Contestant opencv_laplacian(const Frames& frames) {
    return into_pool("OpenCV", frames, frames[0].format.size, "gray",
                     [edges = cv::Mat()](const Frame& in, const Frame& out) mutable {
                         const cv::Mat result = matrix_of(out, 0);
                         cv::Laplacian(matrix_of(in, 0), edges, CV_16S, 1);
                         cv::convertScaleAbs(edges, result);
                         cv::threshold(result, result, 0.05 * 219, 255, cv::THRESH_BINARY);
                     });
}

}  // namespace vidweir::benchmark
