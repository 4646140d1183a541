#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "pipeline/video/video_format.hpp"

namespace vidweir {

/// A view of rows in memory, which copies of it share.
struct Plane {
    /// The top row.
    uint8_t* data = nullptr;
    /// Bytes from a row to the one below; may be negative.
    ptrdiff_t stride = 0;
    /// Bytes that may be read past the row that lies last in memory. Kernels read whole vectors.
    size_t slack = 0;
    /// Keeps the memory alive; empty if the caller does.
    std::shared_ptr<void> owner{};

    [[nodiscard]] uint8_t* row(int y) const { return data + y * stride; }
    /// A view, which owns nothing, that starts at byte `x` of row `y`.
    [[nodiscard]] Plane from(int x, int y) const { return {row(y) + x, stride}; }
};

/// Which rows were taken first.
enum class Fields : uint8_t { progressive, top_first, bottom_first };

struct Frame {
    VideoFormat format;
    std::array<Plane, max_planes> planes{};
    /// In the time base of the source.
    int64_t time = 0;
    int64_t duration = 0;
    Fields fields = Fields::progressive;

    [[nodiscard]] Size plane_bytes(int plane) const { return format.pixels->plane_bytes(plane, format.size); }
    /// The bytes and rows of a plane that hold some pixels.
    [[nodiscard]] Rectangle bytes_of(int plane, const Rectangle& pixels) const;
};

/// Whether both have the same format and bytes.
bool same_picture(const Frame& a, const Frame& b);

void copy_plane(const Plane& from, const Plane& to, Size bytes);
/// Each row repeats `pattern`.
void fill_plane(const Plane& plane, Size bytes, std::span<const uint8_t> pattern);

}  // namespace vidweir
