#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vidweir {

struct Size {
    int width = 0;
    int height = 0;
    bool operator==(const Size&) const = default;
};

struct Rectangle {
    int x = 0;
    int y = 0;
    Size size{};
};

constexpr int max_planes = 4;

enum class Family : uint8_t { yuv, rgb, gray };
enum class Sample : uint8_t { byte, word, half, single };

constexpr int bytes_of(Sample sample) {
    return sample == Sample::byte ? 1 : sample == Sample::single ? 4 : 2;
}

/// Where a component lies: a row of its plane is a run of cells of `step` samples, and it is sample `index` of each.
struct Component {
    int plane = 0;
    int step = 1;
    int index = 0;
    bool operator==(const Component&) const = default;
};

/// A layout of pixels in memory. Names are FFmpeg's.
struct PixelFormat {
    std::string name;
    Family family = Family::yuv;
    /// Y, U, V or R, G, B or grey alone, then alpha if there is any.
    std::vector<Component> components;
    Sample sample = Sample::byte;
    int depth = 8;
    /// Luma samples for each chroma sample, along each axis.
    Size subsampling{1, 1};
    /// Unused bits below the value in each sample.
    int shift = 0;

    [[nodiscard]] int colour_count() const { return family == Family::gray ? 1 : 3; }
    [[nodiscard]] bool has_alpha() const { return static_cast<int>(components.size()) > colour_count(); }
    [[nodiscard]] bool is_float() const { return sample == Sample::half || sample == Sample::single; }
    [[nodiscard]] bool is_chroma(int component) const {
        return family == Family::yuv && (component == 1 || component == 2);
    }
    /// The `j` formats are full range by name.
    [[nodiscard]] bool is_jpeg() const { return name.starts_with("yuvj"); }
    [[nodiscard]] int plane_count() const;
    /// Chroma sizes round up.
    [[nodiscard]] Size component_size(int component, Size picture) const;
    /// Bytes in a row of a plane, and its rows.
    [[nodiscard]] Size plane_bytes(int plane, Size picture) const;
};

/// Every format that the kernels read and write.
const std::vector<PixelFormat>& pixel_formats();

/// Null if the kernels do not know the name.
const PixelFormat* find_pixel_format(std::string_view name);

/// Throws a UsageError if the kernels do not know the name.
const PixelFormat& pixel_format(std::string_view name);

}  // namespace vidweir
