#pragma once

#include "tests/benchmark/contest.hpp"

/// Each prints Markdown tables.
namespace vidweir::benchmark {

void measure_headlines(const Venue& venue);
/// Every filter and format at every size, beside its fastest peer and the floor.
void measure_sweep(const Venue& venue);
/// The sweep's chains through the whole of `convert` and `serve`.
void measure_commands(const Venue& venue);
void measure_marks(const Venue& venue);
void measure_library(const Venue& venue);
void measure_screen(const Venue& venue);
/// These two have a real RTSP camera and relay on loopback.
void measure_service(const Venue& venue);
void measure_streams(const Venue& venue);
/// Those who watch over HTTP.
void measure_viewers(const Venue& venue);
/// Work of ten times the usual size.
void measure_growth(const Venue& venue);

}  // namespace vidweir::benchmark
