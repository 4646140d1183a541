#pragma once

#include "tests/reference/image.hpp"

namespace reference {

/// A pixel format by FFmpeg's name, whose layout is taken from libavutil, and its tags.
struct Format {
    std::string name;
    std::string matrix = "bt709";
    bool full_range = false;
    /// Of subsampled chroma, in pixels.
    double site_x = 0;
    double site_y = 0.5;
};

/// `codes` has each component's samples as they are stored: Y, U, V or R, G, B or grey, then alpha.
Image decode(std::vector<Plane> codes, const Format& format);

/// Changes each pixel's red, green and blue. YUV stays YUV, with chroma for every pixel, and if asked becomes BT.709.
void change_rgb(Image& image, const std::function<Triple(Triple, int, int)>& change, bool to_bt709 = false);

/// The samples that `image`, decoded from `from`, has in `to`: clamped, but not rounded.
std::vector<Plane> encode(Image image, const Format& from, const Format& to, bool nearest_chroma);

}  // namespace reference
