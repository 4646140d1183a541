#include "pipeline/media/timeline.hpp"

#include <doctest/doctest.h>

namespace vidweir {
namespace {

constexpr int64_t second = 1'000'000;
constexpr int64_t hour = 3600 * second;
constexpr int64_t frame = 40'000;

int64_t placed(Timeline& timeline, int track, int64_t time) {
    return time + timeline.offset_for(track, time, frame);
}

TEST_CASE("a timeline starts at zero and runs on through jumps") {
    Timeline timeline(hour, false);
    CHECK(placed(timeline, 0, hour) == 0);
    CHECK(placed(timeline, 0, hour + 3 * frame) == 3 * frame);
    CHECK(placed(timeline, 0, 5 * hour) == 4 * frame);
    CHECK(placed(timeline, 0, 7) == 5 * frame);
}

TEST_CASE("tracks that jump together stay in step") {
    Timeline timeline(0, false);
    CHECK(placed(timeline, 0, 0) == 0);
    CHECK(placed(timeline, 1, 0) == 0);
    CHECK(placed(timeline, 0, hour) == frame);
    CHECK(placed(timeline, 1, frame / 2) == frame / 2);
    CHECK(placed(timeline, 1, hour + frame) == 2 * frame);
}

TEST_CASE("a track that pauses while another runs on comes back in step, also across a jump") {
    Timeline timeline(0, false);
    CHECK(placed(timeline, 1, 0) == 0);
    const auto run_on = [&](int64_t from) {
        for (int64_t time = from; time < from + 20 * second; time += frame) {
            placed(timeline, 0, time);
        }
    };
    run_on(0);
    CHECK(placed(timeline, 1, 20 * second) == 20 * second);
    run_on(hour);
    CHECK(placed(timeline, 1, hour + 20 * second) == 40 * second);
}

TEST_CASE("a long pause in a recording is kept") {
    Timeline timeline(0, true);
    CHECK(placed(timeline, 0, 0) == 0);
    CHECK(placed(timeline, 0, hour) == hour);
}

}  // namespace
}  // namespace vidweir
