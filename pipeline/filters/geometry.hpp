#pragma once

#include "pipeline/graph/picture.hpp"

namespace vidweir {

/// `method` is as for the `scale` filter.
void scale_picture(Picture& picture, Size size, const std::string& method);

/// Scales the picture to `size`, for pixels of the given shape. Black bars fill what a different shape leaves.
void fit_picture(Picture& picture, Size size, Ratio pixel_aspect);

}  // namespace vidweir
