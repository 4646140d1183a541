#include <doctest/doctest.h>
#include <fmt/format.h>

#include <sstream>

#include "service/configuration/shard.hpp"
#include "tests/rig/process.hpp"

namespace vidweir::testing {
namespace {

TEST_CASE("the version names FFmpeg's and the device, and the manual page and completion know every command") {
    const Folder folder;
    const std::string device = output_of(folder, "vidweir devices --json");
    CHECK(has(output_of(folder, "vidweir --version"), "FFmpeg "));
    CHECK(has(output_of(folder, "vidweir --version"), Json::parse(device)[0]["name"].get<std::string>()));
    CHECK(has(output_of(folder, "OCL_ICD_VENDORS=$PWD vidweir --version"), "no OpenCL device"));

    const auto completed = [&](const std::string& words) {
        return output_of(folder,
                         ". '" VIDWEIR_SOURCE "/docker/debian/completion.bash'; COMP_WORDS=(vidweir " + words +
                             "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _vidweir vidweir; echo ${COMPREPLY[*]}");
    };
    CHECK(completed("-q serve --sh") == "--shard");
    CHECK(completed("convert a b --range l") == "limited");
    CHECK(completed("convert a b --filters uns") == "unsharp");
    CHECK(completed("c") == "convert ctl check");
    const std::string page =
        output_of(folder, "sed -n '/^.SH COMMANDS/,/^.SH EX/p' '" VIDWEIR_SOURCE "/docker/debian/vidweir.1'");
    std::istringstream commands(completed("''"));
    for (std::string command; commands >> command;) {
        CHECK_MESSAGE((has(page, ".BI " + command + " ") || has(page, ".B " + command + "\n")), command);
    }
}

TEST_CASE("shards are even, a new one only takes from the others, and their choice is the same in every release") {
    std::array<int, 11> sizes{};
    for (int number = 0; number < 11000; ++number) {
        const std::string name = fmt::format("camera{}", number);
        const int owner = Shard{0, 11}.owner_of(name);
        ++sizes.at(owner);
        REQUIRE((owner == 10 || owner == Shard{0, 10}.owner_of(name)));
    }
    CHECK(std::ranges::min(sizes) > 900);
    CHECK(std::ranges::max(sizes) < 1100);
    // From a separate implementation of the definition in docs/deployment.md.
    CHECK(Shard{0, 1000}.owner_of("door") == 551);
    CHECK(Shard{0, 1000}.owner_of("yard") == 705);
}

TEST_CASE("a configuration with more streams than one process runs is checked shard by shard") {
    const Folder folder;
    Json document;
    for (int number = 0; number < 600; ++number) {
        document["streams"][fmt::format("camera{}", number)]["input"]["url"] = "test:";
    }
    folder.write("many.json", document.dump());
    CHECK(has(run(folder, "vidweir check many.json").errors, "--shard"));
    CHECK(has(run(folder, "vidweir check many.json --shards 2").errors, "at most 256"));
    CHECK(has(output_of(folder, "vidweir check many.json --shards 3"), "valid: 600 streams"));
    for (const char* wrong : {"3/3", "1", "-1/2", "0/0"}) {
        CHECK(run(folder, fmt::format("vidweir serve many.json --shard={}", wrong)).status == 2);
    }
}

}  // namespace
}  // namespace vidweir::testing
