#pragma once

#include "pipeline/filters/bitmap.hpp"

namespace vidweir {

/// The first picture in an image file, as a `Bitmap`. Throws a UsageError if it has none.
std::shared_ptr<const Asset> read_still(const std::string& path);

}  // namespace vidweir
