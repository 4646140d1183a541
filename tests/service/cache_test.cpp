#include <doctest/doctest.h>
#include <fmt/format.h>

#include <future>

#include "tests/rig/clips.hpp"
#include "tests/rig/service.hpp"

namespace vidweir::testing {
namespace {

constexpr const char* own_cache = "unset POCL_CACHE_DIR; export VIDWEIR_CACHE=cache";

std::string filtered_sum(const Folder& folder, const std::string& before = "true") {
    return output_of(folder,
                     fmt::format("{} && {{ {}; vidweir convert in.y4m - --format rawvideo --filters sobel | md5sum; }}",
                                 before, own_cache));
}

TEST_CASE("processes share compiled programs on disk, and damaged ones are built again") {
    const Folder folder;
    make_clip(folder, "in.y4m");
    auto other = std::async(std::launch::async, [&] { return filtered_sum(folder); });
    const std::string result = filtered_sum(folder);
    CHECK(other.get() == result);

    // Loading marks our own files as used, so those are known by their birth and content.
    const std::string list =
        "find cache -name '*.so' -o -name '*.bc' | sort | xargs stat -c '%n %i %s %y' && "
        "stat -c '%n %i %s %w' cache/*.program && md5sum cache/*.program";
    const std::string programs = output_of(folder, list);
    CHECK(filtered_sum(folder) == result);
    CHECK(output_of(folder, list) == programs);

    // What a power cut leaves: files that are empty, short or zeroed, both ours and the driver's.
    for (const char* damage :
         {"find cache/pocl -type f | xargs -r truncate -s 0", "find cache/pocl -type f | xargs -r truncate -s '<1000'",
          "find cache/pocl -type f | xargs -r shred --exact -n 0 --zero",
          "find cache -type f | xargs truncate -s '<900'"}) {
        CHECK_MESSAGE(filtered_sum(folder, damage) == result, damage);
    }
}

TEST_CASE("a full cache drops the programs that were used longest ago, and nothing else") {
    const Folder folder;
    make_clip(folder, "in.y4m");
    const std::string result = filtered_sum(folder);
    // The real entries are the oldest, until they are used again.
    output_of(folder, R"(ls -d cache/*.program cache/pocl/*/* > wanted &&
        touch -d '9 days ago' cache/notes.program $(<wanted) &&
        mkdir -p cache/pocl/AA/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA{A..H}{A..P}{A..P} &&
        touch -d '2 days ago' cache/000000000000{1001..3048}.program cache/pocl/AA/AAAAAAAA*)");
    CHECK(filtered_sum(folder) == result);
    output_of(folder, fmt::format("{}; vidweir convert in.y4m out.y4m --filters invert", own_cache));

    CHECK(output_of(folder, "ls cache | grep -c '^[0-9a-f]*.program'") == "2000");
    CHECK(output_of(folder, "ls -d cache/pocl/*/* | wc -l") == "2000");
    CHECK(output_of(folder, "ls -d cache/notes.program $(<wanted) 2>&1 >/dev/null || true") == "");
}

TEST_CASE("the cache may be deleted under a running service, and a user without a home gets one") {
    const Folder folder;
    Service service(folder,
                    R"({"streams": {"main": {"input": {"url": "test:64x48"}, "outputs": [{"url": "out.nut"}]}}})",
                    own_cache);
    service.await_more("/frames_out", 1);
    std::filesystem::remove_all(folder.path() / "cache");
    service.control().call("filters.set", {{"stream", "main"}, {"filters", "invert"}});
    service.await_more("/frames_out", 1);
    CHECK(service.stop().status == 0);
    CHECK(
        has(output_of(folder,
                      "HOME=/proc/none XDG_CACHE_HOME= VIDWEIR_CACHE= TMPDIR=. env -u POCL_CACHE_DIR vidweir devices"),
            "<- auto"));
}

}  // namespace
}  // namespace vidweir::testing
