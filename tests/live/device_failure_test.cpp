#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>

#include "tests/rig/clips.hpp"
#include "tests/rig/service.hpp"
#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

constexpr const char* with_faults = "export LD_PRELOAD=$(dirname \"$(command -v vidweir)\")/libfaulty_opencl.so";

/// A light grey camera, inverted, into raw frames.
constexpr const char* inverting_stream = R"({"http": {"listen": "127.0.0.1:0"}, "streams": {"main": {
    "input": {"url": "color=0xA0A0A0:s=64x48:r=30", "format": "lavfi"}, "filters": "invert,blur",
    "outputs": [{"url": "out.raw", "format": "rawvideo", "pix_fmt": "gray"}]}}})";

/// The corner of each frame, in tens of codes: 9 if filtered, 3 for "no signal", 16 if not filtered, and 0 if blank.
std::set<int> corners_in(const std::string& frames) {
    std::set<int> corners;
    for (size_t at = 0; at < frames.size(); at += size_t{64} * 48) {
        corners.insert(static_cast<uint8_t>(frames[at]) / 10);
    }
    return corners;
}

TEST_CASE("a stream says when its device fails, shows no signal meanwhile, and comes back") {
    const Folder folder;
    Service service(folder, inverting_stream, with_faults);
    service.await_more("/frames_out", 3);
    for (const std::string fault : {"kernel", "lost"}) {
        INFO(fault);
        folder.write(fault, "");
        service.await_state("failed");
        CHECK(has(service.stats()["error"], "device"));
        wait_until([&] { return fetch(service.url("healthz")).status == 503; });
        service.await_more("/frames_filled", 3);
        std::filesystem::remove(folder.path() / fault);
        service.await_more("/frames_out", 5);
        service.await_state("running");
        CHECK(fetch(service.url("healthz")).status == 200);
    }
    const nlohmann::json stats = service.stats();
    // Up to three frames are on their way at any moment.
    CHECK(std::abs(stats["frames_in"].get<int>() - stats["frames_out"].get<int>() -
                   stats["frames_dropped"].get<int>()) <= 3);
    const Outcome outcome = service.stop();
    CHECK(outcome.status == 0);
    CHECK(has(outcome.errors, "was opened afresh"));
    CHECK(corners_in(folder.read("out.raw")) == std::set{3, 9});
}

TEST_CASE(
    "a change that the device cannot build or hold is refused, and a stream that it could not start is tried again") {
    const Folder folder;
    Service service(folder, inverting_stream, with_faults);
    service.await_more("/frames_out", 3);
    for (const auto& [fault, chain] :
         {std::pair<std::string, std::string>{"build", "sobel"}, {"allocation", "laplacian"}}) {
        folder.write(fault, "");
        const nlohmann::json reply = service.control().ask("filters.set", {{"stream", "main"}, {"filters", chain}});
        CHECK_MESSAGE(has(reply.dump(), "out of memory"), reply.dump());
        service.control().call("streams.add",
                               {{"name", fault}, {"input", {{"url", "test:64x48"}}}, {"filters", chain}});
        service.await_state("failed", fault);
        CHECK(has(service.stats(fault)["error"], "out of memory"));
        std::filesystem::remove(folder.path() / fault);
        service.await_more("/frames_out", 3, fault);
        service.await_more("/frames_out", 3);
    }
    CHECK(service.stop().status == 0);
    std::set<int> corners = corners_in(folder.read("out.raw"));
    corners.erase(3);
    CHECK(corners == std::set{9});
}

TEST_CASE("a job whose device fails, at the start or on the way, says so and leaves no file") {
    for (const auto& [fault, is_early] :
         {std::pair{"allocation", true}, {"build", true}, {"blank", true}, {"kernel", false}, {"lost", false}}) {
        const Folder folder;
        const std::string wait = is_early ? "" : "until ls .vidweir-*/out.mkv &>/dev/null; do sleep 0.05; done; ";
        const Outcome outcome = run(folder, fmt::format("({}touch {}) {} {}; vidweir convert color=s=64x48,realtime "
                                                        "out.mkv --input-format lavfi --filters invert,blur",
                                                        wait, fault, is_early ? ";" : "&", with_faults));
        const std::string story = fault + (": " + outcome.errors);
        INFO(story);
        CHECK(outcome.status == 1);
        CHECK(has(outcome.errors, fault == std::string("blank") ? "wrong colours" : "the OpenCL device failed"));
        CHECK(folder.names() == std::vector<std::string>{fault});
    }
}

}  // namespace
}  // namespace vidweir::testing
