#include "pipeline/filters/ellipse.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace vidweir {
namespace {

/// In pixels. A point further from the curve is taken to be something else, such as a glint or a lash.
constexpr double furthest = 1;

/// k0 (x² − y²) + k1 xy + k2 x + k3 y + k4 + y² = 0. That its squares' weights sum to 1 leaves out no ellipse.
struct Conic {
    std::array<double, 5> k{};

    static std::array<double, 6> terms(Point at) {
        return {at.x * at.x - at.y * at.y, at.x * at.y, at.x, at.y, 1, at.y * at.y};
    }

    /// By least squares. Nothing unless it is an ellipse.
    static std::optional<Conic> through(const std::vector<Point>& points) {
        std::array<std::array<double, 6>, 5> rows{};
        for (const Point point : points) {
            const std::array<double, 6> term = terms(point);
            for (size_t index = 0; index < 30; ++index) {
                rows[index / 6][index % 6] += term[index / 6] * term[index % 6];
            }
        }
        // The matrix is positive, so elimination needs no pivoting.
        const double least_pivot = 1e-9 * static_cast<double>(points.size());
        for (size_t pivot = 0; pivot < 5; ++pivot) {
            if (rows[pivot][pivot] <= least_pivot) {
                return std::nullopt;
            }
            for (size_t row = 0; row < 5; ++row) {
                const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
                std::ranges::transform(rows[row], rows[pivot], rows[row].begin(),
                                       [&](double own, double other) { return own - factor * other; });
            }
        }
        Conic conic;
        for (size_t row = 0; row < 5; ++row) {
            conic.k[row] = -rows[row][5] / rows[row][row];
        }
        return conic.roundness() > 1e-3 ? std::optional(conic) : std::nullopt;
    }

    /// 1 for a circle, and not above 0 for anything but an ellipse.
    [[nodiscard]] double roundness() const { return 4 * k[0] * (1 - k[0]) - k[1] * k[1]; }

    [[nodiscard]] double value(Point at) const {
        return (k[0] * at.x + k[1] * at.y + k[2]) * at.x + ((1 - k[0]) * at.y + k[3]) * at.y + k[4];
    }

    /// To the first order, and not above that of `furthest`.
    [[nodiscard]] double squared_distance(Point at) const {
        const Point slope{2 * k[0] * at.x + k[1] * at.y + k[2], k[1] * at.x + 2 * (1 - k[0]) * at.y + k[3]};
        return std::min(furthest * furthest, value(at) * value(at) / (slope.x * slope.x + slope.y * slope.y + 1e-12));
    }

    [[nodiscard]] std::optional<Ellipse> ellipse() const {
        const Point centre{(k[1] * k[3] - 2 * (1 - k[0]) * k[2]) / roundness(),
                           (k[1] * k[2] - 2 * k[0] * k[3]) / roundness()};
        const double depth = -2 * value(centre);
        const double spread = std::hypot(2 * k[0] - 1, k[1]);
        const double angle = std::atan2(-k[1], 1 - 2 * k[0]) * 90 / std::numbers::pi;
        if (depth <= 0) {
            return std::nullopt;
        }
        return Ellipse{centre, std::sqrt(depth / (1 - spread)), std::sqrt(depth / (1 + spread)),
                       angle < 0 ? angle + 180 : angle};
    }
};

/// Of the conics through five points each, the one that leaves the rest nearest.
std::optional<Conic> best_of_samples(std::vector<Point> points) {
    constexpr int tries = 120;
    std::minstd_rand random;
    std::optional<Conic> best;
    double least_misfit = 0;
    for (int count = 0; count < tries; ++count) {
        for (size_t index = 0; index < 5; ++index) {
            std::swap(points[index], points[index + random() % (points.size() - index)]);
        }
        if (const std::optional<Conic> conic = Conic::through({points.begin(), points.begin() + 5})) {
            double misfit = 0;
            for (const Point point : points) {
                misfit += conic->squared_distance(point);
            }
            if (!best || misfit < least_misfit) {
                best = conic;
                least_misfit = misfit;
            }
        }
    }
    return best;
}

}  // namespace

std::optional<Ellipse> fit_ellipse(const std::vector<Point>& points) {
    if (points.size() < 5) {
        return std::nullopt;
    }
    const Point origin = points.front();
    std::vector<Point> near(points.size());
    std::ranges::transform(points, near.begin(), Mapping::shift(-origin.x, -origin.y));
    std::optional<Conic> conic = best_of_samples(near);
    for (int round = 0; conic && round < 3; ++round) {
        std::vector<Point> agreeing;
        std::ranges::copy_if(near, std::back_inserter(agreeing),
                             [&](Point it) { return conic->squared_distance(it) < furthest * furthest; });
        conic = Conic::through(agreeing).value_or(*conic);
    }
    std::optional<Ellipse> ellipse = conic ? conic->ellipse() : std::nullopt;
    if (ellipse) {
        ellipse->centre = Mapping::shift(origin.x, origin.y)(ellipse->centre);
    }
    return ellipse;
}

}  // namespace vidweir
