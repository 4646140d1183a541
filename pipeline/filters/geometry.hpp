#pragma once

#include "pipeline/graph/picture.hpp"

namespace vidweir {

/// Resizes every channel with pixel centres aligned; `method` is one of the `scale` filter's.
void scale_picture(Picture& picture, Size size, const std::string& method);

}  // namespace vidweir
