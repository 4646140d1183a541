#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

/// A .cube file, as Adobe's specification and DaVinci Resolve have it. It may hold curves, a cube, or curves and then
/// a cube.
struct CubeFile : Asset {
    struct Table {
        /// Entries along each axis; 0 if the file has no such table.
        int size = 0;
        /// The red, green and blue that its first and last entries stand for.
        std::array<double, 3> least{0, 0, 0};
        std::array<double, 3> most{1, 1, 1};
    };

    Table curves;
    Table cube;
    /// One for each of R, G and B.
    std::array<Cells, 3> curve_values;
    /// R, G, B and a spare for each entry, with red changing fastest.
    Cells cube_values;
    /// Whether its input and its output count black as 64/1023 and white as 940/1023.
    bool takes_video_range = false;
    bool gives_video_range = false;

    /// Throws a UsageError that gives the line.
    static std::shared_ptr<const Asset> read(const std::string& path);
};

}  // namespace vidweir
