#pragma once

#include "tests/benchmark/tables.hpp"
#include "tests/rig/peers.hpp"

namespace vidweir::benchmark {

double percent_of_a_core(const testing::Process& process, std::chrono::seconds period);

/// The footage as a 1080p30 H.264 camera on the relay's path `camera`.
std::unique_ptr<testing::Process> start_camera(const Venue& venue, const testing::Relay& relay);

}  // namespace vidweir::benchmark
