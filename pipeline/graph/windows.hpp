#pragma once

#include "pipeline/graph/resampler.hpp"

/// Resampling windows, for `ratio` source samples to each output sample. All but `nearest` widen when it is above 1.
namespace vidweir::windows {

/// A tie goes to the later sample.
Window nearest(double ratio);
Window bilinear(double ratio);
/// Catmull-Rom.
Window bicubic(double ratio);
/// Three lobes.
Window lanczos(double ratio);
/// The share of each source pixel that the output pixel covers.
Window area(double ratio);

}  // namespace vidweir::windows
