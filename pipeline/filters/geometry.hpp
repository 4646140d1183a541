#pragma once

#include "pipeline/graph/picture.hpp"

namespace vidweir {

/// Scales the picture to `size`, for pixels of the given shape. Black bars fill what a different shape leaves.
void fit_picture(Picture& picture, Size size, Ratio pixel_aspect);

}  // namespace vidweir
