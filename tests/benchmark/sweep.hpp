#pragma once

#include "tests/benchmark/jobs.hpp"

namespace vidweir::benchmark {

/// One job at one size and depth, on one device. Times are in milliseconds a frame, and 0 where there is none.
struct SweepRow {
    std::string group;
    std::string name;
    Size size;
    int depth = 8;
    double own = 0;
    /// Through `vidweir_convert`, if every plane is computed: it must copy those that the others only point to.
    double library = 0;
    /// A copy of as many bytes on all cores, or the transfers alone. None if no pixel is touched.
    double floor = 0;
    std::string peer{};
    double peers = 0;
    std::string device{};
    unsigned seed = 1;

    [[nodiscard]] bool has_gain() const { return peers > 0 && floor > 0; }
    [[nodiscard]] double gain() const { return peers / own; }
};

/// Prints the means, and each job's gains at 8 and 10 bits.
void report_sweep(const std::vector<SweepRow>& rows);

/// Each size and depth that is wanted.
std::vector<Setting> settings_of(const Venue& venue);

}  // namespace vidweir::benchmark
