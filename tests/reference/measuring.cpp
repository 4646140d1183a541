#include <algorithm>
#include <cmath>

#include "tests/reference/tools.hpp"

namespace reference {
namespace {

std::complex<double> gradient_at(const Plane& luma, int x, int y) {
    std::complex<double> sum;
    for (const int k : {-1, 0, 0, 1}) {
        sum +=
            std::complex{luma.at(x + 1, y + k) - luma.at(x - 1, y + k), luma.at(x + k, y + 1) - luma.at(x + k, y - 1)};
    }
    return sum / 4.0;
}

Plane symmetry_at(const Plane& luma, int radius, double alpha) {
    Plane count = luma.make([](int, int) { return 0; });
    Plane strength = count;
    const auto vote = [&](int x, int y, std::complex<double> offset, double sign, double length) {
        x += static_cast<int>(std::lround(offset.real()));
        y += static_cast<int>(std::lround(offset.imag()));
        if (x >= 0 && y >= 0 && x < luma.width && y < luma.height) {
            count.values[y * luma.width + x] += sign;
            strength.values[y * luma.width + x] += sign * length;
        }
    };
    for (int at = 0; at < luma.width * luma.height; ++at) {
        const std::complex<double> gradient = gradient_at(luma, at % luma.width, at / luma.width);
        const double length = std::abs(gradient);
        const std::complex<double> offset = gradient / length * static_cast<double>(radius);
        // A vote that rounding could send to either of two pixels leaves both undecided.
        const double doubt = radius * 2e-7 / length + 1e-5;
        const auto is_near_tie = [&](double part) {
            return std::abs(std::abs(std::remainder(part, 1.0)) - 0.5) < doubt;
        };
        for (const double sign : length < 1e-12 ? std::vector<double>{} : std::vector{1.0, -1.0}) {
            vote(at % luma.width, at / luma.width, sign * offset, sign, length);
            for (int corner = 0; corner < 4 && (is_near_tie(offset.real()) || is_near_tie(offset.imag())); ++corner) {
                vote(at % luma.width, at / luma.width, sign * offset + std::polar(0.1, 0.8 + 1.57 * corner), NAN,
                     length);
            }
        }
    }
    const double kappa = radius == 1 ? 8 : 9.9;
    return blurred(luma.make([&](int x, int y) {
        return strength.at(x, y) / kappa * std::pow(std::min(std::abs(count.at(x, y)), kappa) / kappa, alpha);
    }),
                   radius / 4.0, "reflect");
}

void radial_symmetry(Image& image, const Values& values) {
    if (values["view"] != "map") {
        return;
    }
    Plane sum = image.colours[0].make([](int, int) { return 0; });
    for (const int radius : values["radii"][0]) {
        std::ranges::transform(sum.values, symmetry_at(image.luma(), radius, values["alpha"]).values,
                               sum.values.begin(), std::plus{});
    }
    double most = 1e-12;
    for (const double value : sum.values) {
        most = std::fmax(most, std::abs(value));
    }
    become_grey(image, sum.make([&](int x, int y) { return 0.5 + sum.at(x, y) / most / 2; }));
}

void disparity(Image& image, const Values& values) {
    const Plane luma = image.luma();
    const auto half = [&](int start) {
        return luma.make(luma.width / 2, luma.height,
                         [&](int x, int y) { return std::clamp(luma.at(start + x, y), -0.25, 1.25); });
    };
    const Plane left = half(0);
    const Plane right = half(luma.width - left.width);
    const int window = values["window"];
    become_grey(image, left.make([&](int x, int y) -> double {
        std::multimap<double, int> costs;
        for (int d = 0; d < values["range"]; ++d) {
            double cost = 0;
            for (int at = 0; at < window * window; ++at) {
                const int i = x + at % window - window / 2;
                const int j = y + at / window - window / 2;
                cost += std::abs(left.at(i, j) - right.at(i - d, j));
            }
            costs.emplace(cost, d);
        }
        const bool is_tie = costs.size() > 1 && std::next(costs.begin())->first - costs.begin()->first < 1e-3;
        return is_tie ? NAN : costs.begin()->second / values["range"].get<double>();
    }));
    image.alpha.reset();
}

}  // namespace

Plane cornerness(const Plane& luma) {
    const auto product = [&](double (*of)(std::complex<double>)) {
        const Plane own = luma.make([&](int x, int y) { return of(gradient_at(luma, x, y)); });
        return own.make([&](int x, int y) {
            double sum = 0;
            for (int at = 0; at < 9; ++at) {
                sum += own.at(x + at % 3 - 1, y + at / 3 - 1);
            }
            return sum;
        });
    };
    const Plane a = product([](std::complex<double> it) { return it.real() * it.real(); });
    const Plane b = product([](std::complex<double> it) { return it.real() * it.imag(); });
    const Plane c = product([](std::complex<double> it) { return it.imag() * it.imag(); });
    return luma.make([&](int x, int y) {
        return a.at(x, y) * c.at(x, y) - b.at(x, y) * b.at(x, y) - 0.04 * std::pow(a.at(x, y) + c.at(x, y), 2);
    });
}

Filters measuring_filters() {
    // These leave the picture as it is. What they find has tests of its own.
    const auto pass = [](Image&, const Values&) {};
    return {{"spot", pass},
            {"motion", pass},
            {"corners", pass},
            {"starburst", pass},
            {"radial_symmetry", radial_symmetry},
            {"disparity", disparity}};
}

}  // namespace reference
