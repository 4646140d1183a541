#include "pipeline/media/programme_watch.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <ranges>

#include "tests/rig/process.hpp"

namespace vidweir::testing {
namespace {

/// A transport stream of one picture, and a sound in each of `codecs`.
std::vector<uint8_t> stream_with(const std::vector<std::string>& codecs) {
    std::string command = "ffmpeg -v error -f lavfi -i testsrc2=s=64x48:d=0.04 -f lavfi -i sine=d=0.04 -map 0";
    for (const auto& [index, codec] : std::views::enumerate(codecs)) {
        command += fmt::format(" -map 1 -c:a:{} {}", index, codec);
    }
    const std::string bytes = run(Folder(), command + " -f mpegts -").output;
    REQUIRE(!bytes.empty());
    return {bytes.begin(), bytes.end()};
}

TEST_CASE("only a track in use that gives way to another ends a programme") {
    const std::vector<uint8_t> replaced = stream_with({"aac", "ac3"});
    ProgrammeWatch watch;
    CHECK(!watch.scan(stream_with({"aac", "mp2"})));
    CHECK(!watch.scan(stream_with({"aac"})));
    CHECK(!watch.scan(stream_with({"aac", "mp2", "ac3"})));

    ProgrammeWatch careless = watch;
    careless.ignore(0x102);
    CHECK(!careless.scan(replaced));
    // FFmpeg writes the description of services and the list of programmes first.
    CHECK(watch.scan(replaced) == 2 * 188);
}

TEST_CASE("a programme's table is found wherever a read ends, unless it is damaged") {
    ProgrammeWatch first;
    first.scan(stream_with({"aac"}));
    std::vector<uint8_t> next = stream_with({"mp2"});
    constexpr size_t table = 2UZ * 188;
    for (size_t cut = 0; cut < table + 188; ++cut) {
        ProgrammeWatch watch = first;
        CHECK(!watch.scan(std::span(next).first(cut)));
        CHECK(watch.scan(std::span(next).subspan(cut)) == table - std::min(table, cut));
    }
    for (size_t place = 5; place < 30; ++place) {
        next[table + place] ^= 0xFFU;
        CHECK(!ProgrammeWatch(first).scan(next));
        next[table + place] ^= 0xFFU;
    }
}

}  // namespace
}  // namespace vidweir::testing
