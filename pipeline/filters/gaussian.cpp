#include "pipeline/filters/gaussian.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "pipeline/filters/basics.hpp"

namespace vidweir {
namespace {

int band_radius(int radius) {
    constexpr std::array bands{2, 4, 6, 8, 12, 16, 24, 32};
    const auto* band = std::ranges::lower_bound(bands, radius);
    return band == bands.end() ? radius : *band;
}

Window gaussian_window(double sigma, double reach) {
    return {reach, [sigma](double distance) { return std::exp(-distance * distance / (2 * sigma * sigma)); }};
}

/// Half of the variance is spent on the way to a coarse grid, and half on the way back. With samples three quarters
/// of sigma apart the grid leaves a ripple below 0.001, and the taps for each pixel do not grow with sigma.
struct CoarseGrid {
    std::shared_ptr<const Resampler> down;
    std::shared_ptr<const Resampler> up;

    CoarseGrid(int length, int sample_spacing, double sigma, Border border) {
        // The grid depends on the band alone, so that sigma can move within it without compiling.
        const double band_start = std::exp2((std::ceil(2 * std::log2(sigma)) - 1) / 2) / sample_spacing;
        const int spacing = std::max(1, static_cast<int>(0.75 * band_start));
        const int reach = static_cast<int>(std::ceil(3.6 * band_start / spacing));
        const double half = sigma / sample_spacing / std::numbers::sqrt2;
        // The grid runs on past the edges, so the border is applied to the picture itself.
        const int margin = reach * spacing;
        down = std::make_shared<Resampler>(divide_up(length - 1, spacing) + 2 * reach + 1, Placement{spacing, -margin},
                                           gaussian_window(half, margin), border, true);
        up = std::make_shared<Resampler>(length, Placement{1, margin, spacing}, gaussian_window(half / spacing, reach),
                                         Border::nearest, true);
    }
};

}  // namespace

std::vector<double> gaussian_weights(double sigma) {
    std::vector<double> weights{1};
    for (int distance = 1; distance <= std::ceil(4 * sigma); ++distance) {
        weights.push_back(gaussian_window(sigma, 0).weight(distance));
    }
    const double total = 2 * std::accumulate(weights.begin(), weights.end(), 0.0) - 1;
    for (double& weight : weights) {
        weight /= total;
    }
    return weights;
}

Signal convolve_symmetric(const Signal& signal, Axis axis, std::vector<double> weights, Border border) {
    weights.resize(band_radius(count_of(weights) - 1) + 1);
    const Signal source(signal.graph(), signal.node());
    const auto tap = [&](int offset) {
        return axis == Axis::x ? source.at(offset, 0, border) : source.at(0, offset, border);
    };
    Signal sum = call(basics::weigh_centre_tap, {source, source.live(weights[0])});
    for (int distance = 1; distance < count_of(weights); ++distance) {
        sum = call(basics::add_tap_pair, {sum, tap(-distance), tap(distance), source.live(weights[distance])});
    }
    // In fixed point, this drops the extra bit that the sum has.
    return {signal.graph(), signal.graph().add(operation::Sum{{1.0}}, {sum.node()}, sum.size())};
}

Signal gaussian_blur(const Channel& channel, double sigma, Border border) {
    return channel.signal.unscaled([&](const Signal& source) {
        if (sigma <= largest_exact_sigma) {
            const Signal down =
                convolve_symmetric(source, Axis::y, gaussian_weights(sigma / channel.y.spacing), border);
            return convolve_symmetric(down, Axis::x, gaussian_weights(sigma / channel.x.spacing), border);
        }
        const CoarseGrid x(source.size().width, channel.x.spacing, sigma, border);
        const CoarseGrid y(source.size().height, channel.y.spacing, sigma, border);
        const Signal coarse = source.resampled(Axis::y, y.down).resampled(Axis::x, x.down).across_passes();
        return coarse.resampled(Axis::x, x.up).resampled(Axis::y, y.up);
    });
}

}  // namespace vidweir
