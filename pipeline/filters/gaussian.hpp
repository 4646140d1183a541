#pragma once

#include "pipeline/graph/picture.hpp"

namespace vidweir {

/// Up to here a Gaussian is exact; above, it is computed on a coarser grid.
constexpr double largest_exact_sigma = 8;

/// The weights from the centre out to ceil(4 sigma); both sides together sum to 1.
std::vector<double> gaussian_weights(double sigma);

/// A convolution with symmetric weights, given from the centre out. They may change without compiling while their
/// number stays within a band.
Signal convolve_symmetric(const Signal& signal, Axis axis, std::vector<double> weights, Border border);

/// `sigma` is in pixels of the full picture.
Signal gaussian_blur(const Channel& channel, double sigma, Border border);

}  // namespace vidweir
