#pragma once

#include "pipeline/filters/filter.hpp"
#include "tests/support/guarded_frame.hpp"

namespace vidweir::testing {

/// A filter that suits a picture of `size`, which becomes the size that it gives. Its values are mild enough for the
/// reference to be quick and for the picture to survive.
Json random_filter(const FilterType& type, Size& size, Random& random);

/// Rows of numbers whose sum is about 1.
Json random_weights(Size size, Random& random);

/// The catalogue's example, with its files found in the source tree.
Json example_of(const FilterType& type);

}  // namespace vidweir::testing
