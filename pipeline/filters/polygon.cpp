#include "pipeline/filters/polygon.hpp"

#include <cmath>

namespace vidweir {
namespace {

/// A side that lies on the line between two cells, but for rounding, touches neither.
constexpr double hair = 1e-6;

std::vector<Span> touched_in_row(const std::vector<Point>& polygon, int row, int width) {
    std::vector<Span> runs;
    const auto add = [&](double one, double other) {
        const auto column = [&](double x) { return static_cast<int>(std::clamp<double>(x, 0, width)); };
        const Span run{column(std::floor(std::min(one, other) + hair)), column(std::ceil(std::max(one, other) - hair))};
        if (!run.empty()) {
            runs.push_back(run);
        }
    };
    // A cell that no side passes through is inside if its middle is.
    const double middle = row + 0.5;
    std::vector<std::pair<double, int>> crossings;
    for (size_t index = 0; index < polygon.size(); ++index) {
        const Point from = polygon[index];
        const Point to = polygon[(index + 1) % polygon.size()];
        const auto x_at = [&](double y) {
            return std::lerp(from.x, to.x, std::clamp((y - from.y) / (to.y - from.y), 0.0, 1.0));
        };
        if (std::max(from.y, to.y) > row + hair && std::min(from.y, to.y) < row + 1 - hair) {
            from.y == to.y ? add(from.x, to.x) : add(x_at(row), x_at(row + 1));
        }
        if ((from.y <= middle) != (to.y <= middle)) {
            crossings.emplace_back(x_at(middle), to.y > from.y ? 1 : -1);
        }
    }
    std::ranges::sort(crossings);
    // Where the outline crosses itself, both parts count.
    int winding = 0;
    for (size_t index = 0; index + 1 < crossings.size(); ++index) {
        winding += crossings[index].second;
        if (winding != 0) {
            add(crossings[index].first, crossings[index + 1].first);
        }
    }
    return runs;
}

}  // namespace

std::vector<std::vector<Span>> cells_touched(const std::vector<Point>& polygon, Size size) {
    std::vector<std::vector<Span>> rows(size.height);
    for (int row = 0; row < size.height; ++row) {
        rows[row] = touched_in_row(polygon, row, size.width);
    }
    return rows;
}

}  // namespace vidweir
