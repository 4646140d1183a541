#include "pipeline/video/frame.hpp"

#include <cstring>

namespace vidweir {

Rectangle Frame::bytes_of(int plane, const Rectangle& pixels) const {
    const auto [across, down] = format.pixels->subsampling;
    const Size start = format.pixels->plane_bytes(plane, {pixels.x / across * across, pixels.y / down * down});
    const Size end = format.pixels->plane_bytes(plane, {pixels.x + pixels.size.width, pixels.y + pixels.size.height});
    return {start.width, start.height, {end.width - start.width, end.height - start.height}};
}

bool same_picture(const Frame& a, const Frame& b) {
    if (a.format != b.format || a.fields != b.fields) {
        return false;
    }
    for (int plane = 0; plane < a.format.pixels->plane_count(); ++plane) {
        const Size bytes = a.plane_bytes(plane);
        for (int y = 0; y < bytes.height; ++y) {
            if (std::memcmp(a.planes.at(plane).row(y), b.planes.at(plane).row(y), bytes.width) != 0) {
                return false;
            }
        }
    }
    return true;
}

void copy_plane(const Plane& from, const Plane& to, Size bytes) {
    for (int y = 0; y < bytes.height; ++y) {
        std::memcpy(to.row(y), from.row(y), bytes.width);
    }
}

void fill_plane(const Plane& plane, Size bytes, std::span<const uint8_t> pattern) {
    for (int x = 0; x < bytes.width; ++x) {
        plane.data[x] = pattern[x % pattern.size()];
    }
    copy_plane({plane.data, 0}, plane.from(0, 1), {bytes.width, bytes.height - 1});
}

}  // namespace vidweir
