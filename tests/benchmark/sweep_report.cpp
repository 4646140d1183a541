#include <fmt/format.h>

#include <cmath>

#include "tests/benchmark/sweep.hpp"

namespace vidweir::benchmark {
namespace {

using SweepRows = std::vector<SweepRow>;

SweepRows those(const SweepRows& rows, const std::function<bool(const SweepRow&)>& is_wanted) {
    SweepRows wanted;
    std::ranges::copy_if(rows, std::back_inserter(wanted), is_wanted);
    return wanted;
}

/// The geometric mean.
std::string mean_of(const SweepRows& rows, const std::function<double(const SweepRow&)>& ratio) {
    double sum = 0;
    for (const SweepRow& row : rows) {
        sum += std::log(ratio(row));
    }
    return rows.empty() ? "" : fmt::format("{:.1f}×", std::exp(sum / count_of(rows)));
}

void print_head(const std::vector<std::string>& titles) {
    fmt::print("\n| {} |\n| {} |\n", fmt::join(titles, " | "),
               fmt::join(std::vector<std::string>(titles.size(), "---"), " | "));
}

void print_means(const SweepRows& rows) {
    print_head({"work", "rows", "gain", "behind", "through the library", "of the floor", "gain at 320×240"});
    for (const std::string group : {"filters", "formats", "chains", "all"}) {
        const SweepRows own = those(
            rows, [&](const SweepRow& it) { return it.has_gain() && (group == "all" || it.group.ends_with(group)); });
        const SweepRows large = those(own, [](const SweepRow& it) { return it.size.height >= 720; });
        fmt::print("| {} | {} | {} | {} | {} | {} | {} |\n", group, large.size(), mean_of(large, &SweepRow::gain),
                   those(large, [](const SweepRow& it) { return it.gain() < 1; }).size(),
                   mean_of(those(large, [](const SweepRow& it) { return it.library > 0; }),
                           [](const SweepRow& it) { return it.peers / it.library; }),
                   mean_of(large, [](const SweepRow& it) { return it.own / it.floor; }),
                   mean_of(those(own, [](const SweepRow& it) { return it.size.height < 720; }), &SweepRow::gain));
    }
}

std::string depths_of(const SweepRows& rows, Size size, const std::function<std::string(const SweepRow&)>& text) {
    std::vector<std::string> parts;
    std::ranges::transform(those(rows, [&](const SweepRow& it) { return it.size == size; }), std::back_inserter(parts),
                           text);
    return std::ranges::all_of(parts, &std::string::empty) ? "" : fmt::format("{}", fmt::join(parts, " / "));
}

std::string rounded(double number) {
    return number == 0 ? ""
                       : fmt::format("{:.{}f}", number,
                                     number < 0.0995  ? 3
                                     : number < 0.995 ? 2
                                     : number < 9.95  ? 1
                                                      : 0);
}

/// The job with the least gain at any size from 720p up comes first.
void print_jobs(const SweepRows& rows) {
    std::map<std::string, SweepRows> by_name;
    for (const SweepRow& row : rows) {
        by_name[row.name].push_back(row);
    }
    std::multimap<double, SweepRows> by_gap;
    for (const auto& [name, own] : by_name) {
        double least = HUGE_VAL;
        for (const SweepRow& row : own) {
            least = row.has_gain() && row.size.height >= 720 ? std::min(least, row.gain()) : least;
        }
        by_gap.emplace(least, own);
    }
    constexpr Size full_hd{1920, 1080};
    print_head({"work", "1080p, ms", "floor", "fastest peer", "320×240", "720p", "1437×811", "1080p", "4K", "8K"});
    for (const auto& [least, own] : by_gap) {
        std::vector<std::string> cells{
            own[0].name, depths_of(own, full_hd, [](const SweepRow& it) { return rounded(it.own); }),
            depths_of(own, full_hd, [](const SweepRow& it) { return rounded(it.floor); }),
            depths_of(own, full_hd,
                      [](const SweepRow& it) { return it.peers > 0 ? it.peer + " " + rounded(it.peers) : ""; })};
        for (const Size size : sweep_sizes) {
            cells.push_back(depths_of(own, size, [](const SweepRow& it) {
                return !it.has_gain() ? "" : it.gain() < 1 ? "**" + rounded(it.gain()) + "**" : rounded(it.gain());
            }));
        }
        fmt::print("| {} |\n", fmt::join(cells, " | "));
    }
}

void print_default_chains(const SweepRows& rows) {
    print_head({"chain, in times the floor", "1080p", "4K", "8K"});
    for (const SweepRow& first : those(rows, [](const SweepRow& it) {
             return it.group == "default chains" && it.size.height == 1080 && it.depth == 8;
         })) {
        const SweepRows own = those(rows, [&](const SweepRow& it) { return it.name == first.name; });
        fmt::print("| {} |", first.name);
        for (const Size size : std::span(sweep_sizes).last(3)) {
            fmt::print(" {} |", depths_of(own, size,
                                          [](const SweepRow& it) { return fmt::format("{:.2f}", it.own / it.floor); }));
        }
        fmt::print("\n");
    }
}

}  // namespace

void report_sweep(const std::vector<SweepRow>& rows) {
    print_means(rows);
    print_default_chains(rows);
    print_jobs(rows);
}

}  // namespace vidweir::benchmark
