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
    CHECK(placed(timeline, 1, hour + 20 * second) == 40 * second + frame);
}

TEST_CASE("a jump goes on from the longest track, and sound that then comes too early keeps its step") {
    Timeline timeline(0, false);
    CHECK(placed(timeline, 0, 5 * second) == 5 * second);
    CHECK(placed(timeline, 1, 6 * second) == 6 * second);
    CHECK(placed(timeline, 0, second) == 6 * second + frame);
    CHECK(placed(timeline, 1, second / 2) == 11 * second / 2 + frame);
    CHECK(timeline.overlaps(1));
    CHECK(placed(timeline, 1, second) == 6 * second + frame);
    CHECK(!timeline.overlaps(1));
}

TEST_CASE("a track follows a jump that its own times do not show") {
    Timeline timeline(0, false);
    placed(timeline, 0, 3 * second - frame);
    placed(timeline, 1, 3 * second - frame);
    CHECK(placed(timeline, 0, 0) == 3 * second);
    CHECK(placed(timeline, 0, 5 * second) == 8 * second);
    CHECK(placed(timeline, 1, 5 * second) == 8 * second);
}

TEST_CASE("a track whose clock keeps falling back does not drag a steady one along") {
    Timeline timeline(0, false);
    for (int64_t time = 0; time < 10 * second; time += frame) {
        CHECK(placed(timeline, 0, time) == time);
        placed(timeline, 1, time % second * 2);
    }
}

TEST_CASE("a long pause in a recording is kept") {
    Timeline timeline(0, true);
    CHECK(placed(timeline, 0, 0) == 0);
    CHECK(placed(timeline, 0, hour) == hour);
}

}  // namespace
}  // namespace vidweir
