#pragma once

#include "tests/benchmark/contest.hpp"

namespace vidweir::benchmark {

/// Measures the service with a real RTSP camera and relay on loopback, and prints two Markdown tables.
void measure_service(const Venue& venue);

}  // namespace vidweir::benchmark
