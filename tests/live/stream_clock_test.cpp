#include "pipeline/live/stream_clock.hpp"

#include <doctest/doctest.h>

#include "pipeline/live/wiring.hpp"

namespace vidweir::testing {
namespace {

TEST_CASE("rare frames make a camera slow, but do not put off a still screen's keep-alive") {
    StreamClock clock;
    Arrival arrival{{}, {}, unknown_source()};
    for (int frame = 0; frame < 50; ++frame) {
        arrival.seconds += 5;
        arrival.received = later(arrival.received, 5);
        clock.place(arrival);
    }
    CHECK(clock.fill_due(true) > later(arrival.received, 5));
    CHECK(clock.fill_due(true, true) < later(arrival.received, 1));
}

}  // namespace
}  // namespace vidweir::testing
