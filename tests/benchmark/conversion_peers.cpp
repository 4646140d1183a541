// The sweep's jobs for pixel formats, and the two libraries that only convert and scale.

#include <libyuv.h>

#include <zimg++.hpp>

#include "tests/benchmark/jobs.hpp"

namespace vidweir::benchmark {
namespace {

/// The arguments that libyuv takes for some planes of a frame.
template <class Number, int... planes>
auto rows_of(const Frame& frame) {
    return std::tuple_cat(std::tuple{reinterpret_cast<Number*>(frame.planes[planes].data),
                                     static_cast<int>(frame.planes[planes].stride / sizeof(Number))}...);
}

constexpr auto one = rows_of<uint8_t, 0>;
constexpr auto two = rows_of<uint8_t, 0, 1>;
constexpr auto three = rows_of<uint8_t, 0, 1, 2>;
constexpr auto two_deep = rows_of<uint16_t, 0, 1>;
constexpr auto three_deep = rows_of<uint16_t, 0, 1, 2>;

auto sides_of(const Frame& frame) {
    return std::tuple{frame.format.size.width, frame.format.size.height};
}

Step converter(auto function, auto from, auto to) {
    return [=](const Frame& in, const Frame& out) {
        std::apply(function, std::tuple_cat(from(in), to(out), sides_of(in)));
    };
}

Step scaler(auto function, auto rows) {
    return [=](const Frame& in, const Frame& out) {
        std::apply(function,
                   std::tuple_cat(rows(in), sides_of(in), rows(out), sides_of(out), std::tuple{libyuv::kFilterBox}));
    };
}

void i420_to_smooth_argb(const Frame& in, const Frame& out) {
    std::apply(libyuv::I420ToARGBMatrixFilter,
               std::tuple_cat(three(in), one(out), std::tuple{&libyuv::kYuvH709Constants}, sides_of(in),
                              std::tuple{libyuv::kFilterBilinear}));
}

std::optional<zimgxx::zimage_format> zimg_format(const VideoFormat& own) {
    const PixelFormat& pixels = *own.pixels;
    if (pixels.plane_count() != count_of(pixels.components) || pixels.has_alpha() ||
        own.size.width % pixels.subsampling.width != 0 || own.size.height % pixels.subsampling.height != 0) {
        return std::nullopt;
    }
    constexpr std::array types{ZIMG_PIXEL_BYTE, ZIMG_PIXEL_WORD, ZIMG_PIXEL_HALF, ZIMG_PIXEL_FLOAT};
    zimgxx::zimage_format format;
    format.width = own.size.width;
    format.height = own.size.height;
    format.pixel_type = types.at(static_cast<size_t>(pixels.sample));
    format.depth = pixels.depth;
    format.subsample_w = pixels.subsampling.width - 1;
    format.subsample_h = pixels.subsampling.height - 1;
    const bool is_rgb = pixels.family == Family::rgb;
    format.color_family = is_rgb ? ZIMG_COLOR_RGB : pixels.family == Family::yuv ? ZIMG_COLOR_YUV : ZIMG_COLOR_GREY;
    format.matrix_coefficients = is_rgb                                            ? ZIMG_MATRIX_RGB
                                 : own.matrix == Matrix::bt601 && pixels.is_jpeg() ? ZIMG_MATRIX_BT470_BG
                                                                                   : ZIMG_MATRIX_BT709;
    format.transfer_characteristics = pixels.is_float() ? ZIMG_TRANSFER_LINEAR : ZIMG_TRANSFER_IEC_61966_2_1;
    format.color_primaries = ZIMG_PRIMARIES_BT709;
    format.pixel_range = own.range == Range::full ? ZIMG_RANGE_FULL : ZIMG_RANGE_LIMITED;
    return format;
}

template <class Buffer>
Buffer zimg_buffer(const Frame& frame) {
    Buffer buffer;
    for (int plane = 0; plane < 3; ++plane) {
        buffer.data(plane) = frame.planes.at(plane).data;
        buffer.stride(plane) = frame.planes.at(plane).stride;
        buffer.mask(plane) = ZIMG_BUFFER_MAX;
    }
    return buffer;
}

}  // namespace

Step libyuv_conversion(const PixelFormat& from, const PixelFormat& to, bool has_bilinear_chroma) {
    using namespace libyuv;
    // Its names for RGB are in the order of a little-endian word.
    static const std::map<std::string, Step> steps{
        {"yuv420p bgra", converter(I420ToARGB, three, one)},
        {"yuv420p rgba", converter(I420ToABGR, three, one)},
        {"yuv420p argb", converter(I420ToBGRA, three, one)},
        {"yuv420p abgr", converter(I420ToRGBA, three, one)},
        {"yuv420p bgr24", converter(I420ToRGB24, three, one)},
        {"yuv420p rgb24", converter(I420ToRAW, three, one)},
        {"yuv420p yuyv422", converter(I420ToYUY2, three, one)},
        {"yuv420p uyvy422", converter(I420ToUYVY, three, one)},
        {"yuv420p nv12", converter(I420ToNV12, three, two)},
        {"yuv420p nv21", converter(I420ToNV21, three, two)},
        {"yuv420p yuv422p", converter(I420ToI422, three, three)},
        {"yuv420p yuv444p", converter(I420ToI444, three, three)},
        {"yuv420p yuv420p10le", converter(I420ToI010, three, three_deep)},
        {"bgra yuv420p", converter(ARGBToI420, one, three)},
        {"rgba yuv420p", converter(ABGRToI420, one, three)},
        {"argb yuv420p", converter(BGRAToI420, one, three)},
        {"abgr yuv420p", converter(RGBAToI420, one, three)},
        {"bgr24 yuv420p", converter(RGB24ToI420, one, three)},
        {"rgb24 yuv420p", converter(RAWToI420, one, three)},
        {"yuyv422 yuv420p", converter(YUY2ToI420, one, three)},
        {"uyvy422 yuv420p", converter(UYVYToI420, one, three)},
        {"nv12 yuv420p", converter(NV12ToI420, two, three)},
        {"nv21 yuv420p", converter(NV21ToI420, two, three)},
        {"yuv422p yuv420p", converter(I422ToI420, three, three)},
        {"yuv444p yuv420p", converter(I444ToI420, three, three)},
        {"yuv420p10le yuv420p", converter(I010ToI420, three_deep, three)},
        {"yuv420p10le p010le", converter(I010ToP010, three_deep, two_deep)},
        {"yuv420p10le yuv444p10le", converter(I010ToI410, three_deep, three_deep)},
        {"p010le yuv420p10le", converter(P010ToI010, two_deep, three_deep)},
        {"yuv422p10le yuv420p10le", converter(I210ToI010, three_deep, three_deep)},
        {"yuv444p10le yuv420p10le", converter(I410ToI010, three_deep, three_deep)},
        {"bgra nv12", converter(ARGBToNV12, one, two)},
        {"bgra yuv444p", converter(ARGBToI444, one, three)},
        {"nv12 bgra", converter(NV12ToARGB, two, one)},
        {"yuv444p bgra", converter(I444ToARGB, three, one)},
    };
    const auto name_of = [](const PixelFormat& pixels) {
        std::string name = pixels.name;
        std::ranges::replace(name, '0', pixels.family == Family::rgb ? 'a' : '0');
        return name;
    };
    const auto step = steps.find(name_of(from) + " " + name_of(to));
    return has_bilinear_chroma ? i420_to_smooth_argb : step == steps.end() ? Step() : step->second;
}

Step libyuv_scaling(const PixelFormat& pixels) {
    using namespace libyuv;
    static const std::map<std::string, Step> steps{{"bgr0", scaler(ARGBScale, one)},
                                                   {"nv12", scaler(NV12Scale, two)},
                                                   {"yuv420p", scaler(I420Scale, three)},
                                                   {"yuv444p", scaler(I444Scale, three)},
                                                   {"yuv420p10le", scaler(I420Scale_12, three_deep)}};
    return steps.at(pixels.name);
}

Step zimg_step(const VideoFormat& from, const VideoFormat& to, const std::string& method) {
    static const std::map<std::string, zimg_resample_filter_e> methods{
        {"nearest", ZIMG_RESIZE_POINT}, {"bilinear", ZIMG_RESIZE_BILINEAR}, {"bicubic", ZIMG_RESIZE_BICUBIC}};
    const auto source = zimg_format(from);
    const auto target = zimg_format(to);
    if (!source || !target || !methods.contains(method)) {
        return {};
    }
    zimgxx::zfilter_graph_builder_params parameters;
    parameters.cpu_type = ZIMG_CPU_AUTO_64B;
    parameters.allow_approximate_gamma = 1;
    parameters.dither_type = from.pixels->depth > to.pixels->depth ? ZIMG_DITHER_ORDERED : ZIMG_DITHER_NONE;
    // We average chroma where it is reduced.
    const bool reduces_chroma = to.pixels->subsampling.height > from.pixels->subsampling.height;
    parameters.resample_filter = methods.at(method);
    parameters.resample_filter_uv = reduces_chroma ? ZIMG_RESIZE_BILINEAR : methods.at(method);
    parameters.filter_param_a = parameters.filter_param_a_uv = 0;
    parameters.filter_param_b = parameters.filter_param_b_uv = 0.5;
    const auto graph = std::make_shared<zimgxx::FilterGraph>(zimgxx::FilterGraph::build(*source, *target, &parameters));
    return [graph, scratch = FramePool::allocate_ordinary(graph->get_tmp_size())](const Frame& in, const Frame& out) {
        graph->process(zimg_buffer<zimgxx::zimage_buffer_const>(in), zimg_buffer<zimgxx::zimage_buffer>(out),
                       scratch.get());
    };
}

std::vector<Job> format_jobs(const Setting& setting) {
    std::vector<Job> jobs;
    for (const PixelFormat& pixels : pixel_formats()) {
        const std::string partner = pixels.depth == 8 || pixels.name == "yuv420p10le" ? "yuv420p" : "yuv420p10le";
        if (partner != setting.format() || partner == pixels.name) {
            continue;
        }
        for (const auto& [from, to] : {std::pair{partner, pixels.name}, {pixels.name, partner}}) {
            // Our floats are linear light, which FFmpeg's scaler does not make.
            const char* method = to == partner ? "area" : "neighbor";
            jobs.push_back({fmt::format("{} to {}", from, to),
                            "",
                            pixels.is_float() ? "" : fmt::format("scale=flags={},format={}", method, to),
                            {},
                            "nearest",
                            from,
                            to});
        }
    }
    return jobs;
}

}  // namespace vidweir::benchmark
