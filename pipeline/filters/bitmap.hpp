#pragma once

#include "pipeline/filters/colour.hpp"
#include "pipeline/filters/filter.hpp"

namespace vidweir {

struct Bitmap : Asset {
    explicit Bitmap(Size size) : size(size), pixels(static_cast<size_t>(size.width) * size.height) {}

    Size size;
    /// R, G, B and alpha, not multiplied, row after row.
    std::vector<std::array<uint8_t, 4>> pixels;
};

/// Decoding is not this folder's job, so the program says how a picture is found by its name.
using BitmapReader = std::shared_ptr<const Asset> (*)(const std::string& path);
void read_bitmaps_with(BitmapReader reader);

}  // namespace vidweir
