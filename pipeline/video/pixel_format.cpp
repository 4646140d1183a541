#include "pipeline/video/pixel_format.hpp"

#include <algorithm>

#include "pipeline/support/arithmetic.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {
namespace {

/// The components of packed RGB, from the order of its samples.
std::vector<Component> packed(std::string_view order) {
    std::vector<Component> components;
    for (const char letter : {'r', 'g', 'b', 'a'}) {
        if (const auto index = order.find(letter); index != std::string_view::npos) {
            components.push_back({0, count_of(order), static_cast<int>(index)});
        }
    }
    return components;
}

std::vector<PixelFormat> list_formats() {
    using enum Family;
    using enum Sample;
    const std::vector<Component> planar{{0}, {1}, {2}};
    const std::vector<Component> planar_alpha{{0}, {1}, {2}, {3}};
    const std::vector<Component> green_first{{2}, {0}, {1}};
    const std::vector<Component> green_first_alpha{{2}, {0}, {1}, {3}};
    const std::vector<Component> paired_chroma{{0}, {1, 2, 0}, {1, 2, 1}};

    std::vector<PixelFormat> formats;
    for (const auto& [name, subsampling] : {std::pair{"420", Size{2, 2}}, {"422", {2, 1}}, {"444", {1, 1}}}) {
        formats.push_back({fmt::format("yuv{}p", name), yuv, planar, byte, 8, subsampling});
        formats.push_back({fmt::format("yuvj{}p", name), yuv, planar, byte, 8, subsampling});
        formats.push_back({fmt::format("yuv{}p10le", name), yuv, planar, word, 10, subsampling});
    }
    formats.insert(formats.end(), {
                                      {"yuva420p", yuv, planar_alpha, byte, 8, {2, 2}},
                                      {"yuva444p", yuv, planar_alpha},
                                      {"yuv444p16le", yuv, planar, word, 16},
                                      {"yuva444p16le", yuv, planar_alpha, word, 16},
                                      {"nv12", yuv, paired_chroma, byte, 8, {2, 2}},
                                      {"nv21", yuv, {{0}, {1, 2, 1}, {1, 2, 0}}, byte, 8, {2, 2}},
                                      {"p010le", yuv, paired_chroma, word, 10, {2, 2}, 6},
                                      {"yuyv422", yuv, {{0, 2, 0}, {0, 4, 1}, {0, 4, 3}}, byte, 8, {2, 1}},
                                      {"uyvy422", yuv, {{0, 2, 1}, {0, 4, 0}, {0, 4, 2}}, byte, 8, {2, 1}},
                                      {"gray", gray, {{0}}},
                                      {"gray16le", gray, {{0}}, word, 16},
                                      {"grayf32le", gray, {{0}}, single, 32},
                                      {"gbrp", rgb, green_first},
                                      {"rgb24", rgb, packed("rgb")},
                                      {"bgr24", rgb, packed("bgr")},
                                      {"rgb48le", rgb, packed("rgb"), word, 16},
                                      {"rgba64le", rgb, packed("rgba"), word, 16},
                                      {"gbrpf16le", rgb, green_first, half, 16},
                                      {"gbrapf16le", rgb, green_first_alpha, half, 16},
                                      {"gbrpf32le", rgb, green_first, single, 32},
                                      {"gbrapf32le", rgb, green_first_alpha, single, 32},
                                  });
    for (const char* order : {"rgba", "bgra", "argb", "abgr", "rgb0", "bgr0", "0rgb", "0bgr"}) {
        formats.push_back({order, rgb, packed(order)});
    }
    return formats;
}

}  // namespace

int PixelFormat::plane_count() const {
    return std::ranges::max(components, {}, &Component::plane).plane + 1;
}

Size PixelFormat::component_size(int component, Size picture) const {
    if (!is_chroma(component)) {
        return picture;
    }
    return {divide_up(picture.width, subsampling.width), divide_up(picture.height, subsampling.height)};
}

Size PixelFormat::plane_bytes(int plane, Size picture) const {
    Size bytes;
    for (int component = 0; component < count_of(components); ++component) {
        if (components[component].plane == plane) {
            const Size size = component_size(component, picture);
            bytes = {std::max(bytes.width, size.width * components[component].step * bytes_of(sample)), size.height};
        }
    }
    return bytes;
}

const std::vector<PixelFormat>& pixel_formats() {
    static const std::vector<PixelFormat> formats = list_formats();
    return formats;
}

const PixelFormat* find_pixel_format(std::string_view name) {
    const auto found = std::ranges::find(pixel_formats(), name, &PixelFormat::name);
    return found == pixel_formats().end() ? nullptr : &*found;
}

const PixelFormat& pixel_format(std::string_view name) {
    if (const auto* format = find_pixel_format(name)) {
        return *format;
    }
    throw UsageError("unknown pixel format '{}'; {}", name, suggest(name, names_of(pixel_formats())));
}

}  // namespace vidweir
