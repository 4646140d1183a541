#include <numeric>

#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/gaussian.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

Border border_of(const Filter& filter) {
    const std::string name = filter.text("border");
    if (name == "reflect") {
        return Border::reflect;
    }
    return name == "nearest" ? Border::nearest : Border::wrap;
}

void blur(Picture& picture, const Filter& filter) {
    for (Channel* channel : picture.channels()) {
        channel->signal = gaussian_blur(*channel, filter.number("sigma"), border_of(filter));
    }
}

/// The convolution with L = -sigma^2 times the Laplacian of a Gaussian, made to sum to 0.
Signal laplacian_of_gaussian(const Signal& source, double sigma, Border border) {
    if (sigma > largest_exact_sigma) {
        // L is also -sigma times the Gaussian's derivative by sigma.
        constexpr double step = 0.04;
        return (gaussian_blur({source}, sigma * (1 - step), border) -
                gaussian_blur({source}, sigma * (1 + step), border)) /
               (2 * step);
    }
    // L(x, y) = A(x) G(y) + G(x) A(y) - mean, and each of the three terms is separable.
    const std::vector<double> gaussian = gaussian_weights(sigma);
    std::vector<double> curved = gaussian;
    for (int distance = 1; distance < count_of(curved); ++distance) {
        curved[distance] -= gaussian[distance] == 0 ? 0 : gaussian[distance] * distance * distance / (sigma * sigma);
    }
    const double side = 2.0 * count_of(curved) - 1;
    const double total = 2 * (2 * std::accumulate(curved.begin(), curved.end(), 0.0) - curved[0]);
    const auto separable = [&](const std::vector<double>& down, const std::vector<double>& across) {
        return convolve_symmetric(convolve_symmetric(source, Axis::y, down, border), Axis::x, across, border);
    };
    return separable(gaussian, curved) + separable(curved, gaussian) -
           separable(std::vector(curved.size(), total / side), std::vector(curved.size(), 1 / side));
}

void unsharp(Picture& picture, const Filter& filter) {
    const double sigma = filter.number("sigma");
    const double amount = filter.number("amount");
    const std::string method = filter.text("method");
    for (Channel& channel : picture.tones()) {
        channel.signal = channel.signal.unscaled([&](const Signal& source) {
            if (method == "log") {
                const Signal detail = laplacian_of_gaussian(source, sigma, border_of(filter));
                return call(basics::add_product, {source, detail, source.live(amount)});
            }
            const double gain = method == "imagej" ? amount / (1 - amount) : amount;
            const Signal detail = source - gaussian_blur({source}, sigma, border_of(filter));
            return call(basics::add_product, {source, detail, source.live(gain)});
        });
    }
}

void check_unsharp(const Filter& filter) {
    if (filter.text("method") == "imagej" && filter.number("amount") >= 1) {
        throw UsageError("amount {} is not allowed with the imagej method; give one below 1", filter.number("amount"));
    }
}

}  // namespace

std::vector<FilterType> sharpness_filters() {
    const auto sigma =
        Parameter::number("sigma", "The Gaussian's standard deviation, in pixels", 1, 0, 500, Parameter::Change::banded)
            .also({"radius"});
    const auto border = Parameter::choice("border", "What lies beyond the edge", {"reflect", "nearest", "wrap"});
    return {
        {"blur",
         "Gaussian blur",
         {sigma, border},
         blur,
         "blur=4",
         {"gblur", "boxblur", "avgblur", "smartblur", "gaussian"}},
        {"unsharp",
         "Sharpens luma, or each of R, G and B",
         {sigma, Parameter::number("amount", "The strength, c", 0.6, 0, 20).also({"luma_amount", "la"}),
          Parameter::choice("method",
                            "gaussian is (1+c)I - cG*I; imagej is (I - cG*I)/(1-c); log adds c times a Laplacian of "
                            "Gaussian",
                            {"gaussian", "imagej", "log"}),
          border},
         unsharp,
         "unsharp=2:3",
         {"cas", "sharpen", "unsharp_opencl"},
         check_unsharp},
    };
}

}  // namespace vidweir
