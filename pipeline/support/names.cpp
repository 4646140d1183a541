#include "pipeline/support/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace vidweir {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t edit_distance(std::string_view from, std::string_view to) {
    const auto same = [&](size_t i, size_t j) {
        return std::tolower(static_cast<unsigned char>(from[i - 1])) ==
               std::tolower(static_cast<unsigned char>(to[j - 1]));
    };
    std::vector<std::vector<size_t>> cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
    std::iota(cost[0].begin(), cost[0].end(), 0);
    for (size_t i = 1; i <= from.size(); ++i) {
        cost[i][0] = i;
        for (size_t j = 1; j <= to.size(); ++j) {
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost.back().back();
}

}  // namespace

std::string nearest_name(std::string_view typed, const std::vector<std::string>& known) {
    constexpr size_t longest_name = 64;
    if (typed.size() > longest_name) {
        return {};
    }
    std::string nearest;
    size_t least = std::max<size_t>(1, typed.size() / 3) + 1;
    for (const auto& name : known) {
        const bool abbreviates = typed.size() >= 3 && name.starts_with(typed);
        const size_t distance = abbreviates ? 1 : edit_distance(typed, name);
        if (distance < least) {
            least = distance;
            nearest = name;
        }
    }
    return nearest;
}

std::string unused_name(const std::string& stem, std::set<std::string>& taken) {
    std::string name = stem;
    for (int count = 2; !taken.insert(name).second; ++count) {
        name = stem + std::to_string(count);
    }
    return name;
}

std::string suggest(std::string_view typed, const std::vector<std::string>& known, std::string_view advice) {
    if (const auto nearest = nearest_name(typed, known); !nearest.empty()) {
        return fmt::format("did you mean '{}'?", nearest);
    }
    return advice.empty() ? fmt::format("use one of {}", fmt::join(known, ", ")) : std::string(advice);
}

}  // namespace vidweir
