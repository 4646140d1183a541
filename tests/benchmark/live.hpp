#pragma once

#include "tests/benchmark/contest.hpp"

namespace vidweir::benchmark {

/// Measures the service with a real RTSP camera and relay on loopback, and prints two Markdown tables.
void measure_service(const Venue& venue);
/// The same for those who watch over HTTP.
void measure_viewers(const Venue& venue);

/// The same for a still X11 screen.
void measure_screen(const Venue& venue);

/// The process's own, without shared libraries.
double megabytes_of(const testing::Process& process);
double percent_of_a_core(const testing::Process& process, std::chrono::seconds period);

}  // namespace vidweir::benchmark
