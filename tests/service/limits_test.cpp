#include <doctest/doctest.h>
#include <fmt/format.h>

#include <list>

#include "tests/rig/clips.hpp"
#include "tests/rig/service.hpp"

namespace vidweir::testing {
namespace {

/// Work that grew with what is refused would run into one of these. Sanitizers map too much for the kernel's cap on
/// memory, and have their own.
std::string with_caps() {
    return has(VIDWEIR_SANITIZE, "address") ? "ulimit -t 10; export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=600"
                                            : "ulimit -t 5 -d 600000";
}

std::string repeated(const std::string& text, int count) {
    return fmt::format("{}", fmt::join(std::vector(count, text), ""));
}

TEST_CASE("a job or a file past a limit is refused with little time and memory") {
    const Folder folder;
    make_clip(folder, "in.y4m");
    output_of(folder,
              "vidweir convert in.y4m warm.y4m; truncate -s 3G vast.cube vast.cl vast.json; "
              "ffmpeg -v error -f lavfi -i color=s=17000x16:d=0.1 -c:v libx265 -x265-params log-level=none -f hevc "
              "wide.hevc || "
              "ffmpeg -v error -y -f lavfi -i color=s=17000x16:d=0.1 -c:v mjpeg -f mjpeg wide.hevc");
    folder.write("vast.y4m", "YUV4MPEG2 W16385 H16000 F25:1 C420\nFRAME\n");
    folder.write("vast.pgm", "P5 16385 16000 255\n" + std::string(1000, 'x'));
    folder.write("side.cube", "LUT_3D_SIZE 1000\n");
    folder.write("deep.json", repeated("[", 1'000'000));
    const nlohmann::json outputs{
        {"streams",
         {{"a", {{"input", {{"url", "test:"}}}, {"outputs", std::vector(33, nlohmann::json{{"url", "a.mp4"}})}}}}}};
    folder.write("outputs.json", outputs.dump());
    nlohmann::json streams;
    for (int number = 0; number < 9000; ++number) {
        streams["streams"][std::to_string(number)]["input"]["url"] = "test:";
    }
    folder.write("streams.json", streams.dump());

    const std::string filtering = "convert in.y4m out.mkv --filters ";
    for (const auto& [arguments, words] : std::vector<std::pair<std::string, std::string>>{
             {"convert vast.y4m out.mkv", "16384"},
             {"convert vast.pgm out.mkv", "16384"},
             {"convert wide.hevc out.mkv", "16384"},
             {"convert test:16386x16000 out.mkv", "16384"},
             {"convert /dev/zero out.mkv --input-format rawvideo --input-option video_size=50000x50000", "16384"},
             {filtering + "scale=16385:16384", "16384"},
             {filtering + "scale=-1:16384", "16384"},
             {filtering + "pad=99999:99999", "16384"},
             {filtering + repeated("blur,", 20'000) + "blur", "64"},
             {filtering + "blur=1e9", "500"},
             {filtering + "dilate=100000", "radius"},
             {filtering + "median=100000", "radius"},
             {filtering + "\"convolve='" + repeated("1 ", 30'000) + "1'\"", "kernel"},
             {filtering + "lut=side.cube", "from 2 to 129"},
             {filtering + "lut=vast.cube", "128 MiB"},
             {filtering + "custom=vast.cl", "1 MiB"},
             {"check vast.json", "4 MiB"},
             {"check deep.json", "32 deep"},
             {"check outputs.json", "at most 32"},
             {"serve streams.json", "at most 256"}}) {
        const Outcome outcome = run(folder, with_caps() + "; exec vidweir " + arguments);
        const std::string story = arguments.substr(0, 100) + " said " + outcome.errors.substr(0, 500);
        INFO(story);
        CHECK((outcome.status == 1 || outcome.status == 2));
        CHECK((has(outcome.errors, words) && outcome.errors.size() < 400));
    }
}

TEST_CASE("a request, a camera or a client past a limit is refused, and the service goes on") {
    const Folder folder;
    make_clip(folder, "in.y4m");
    output_of(folder, "vidweir convert in.y4m warm.y4m");
    folder.write("vast.y4m", "YUV4MPEG2 W16385 H16000 F25:1 C420\nFRAME\n");
    Service service(folder, R"({"streams": {"main": {"input": {"url": "vast.y4m"}}}})", with_caps());
    wait_until([&] { return has(service.stats().value("error", ""), "16384"); });

    Control& control = service.control();
    const double before = service.process().holdings().megabytes;
    REQUIRE(control.socket().send(std::string(64 << 20, 'x')));
    CHECK(service.process().holdings().megabytes < before + 32);
    for (const auto& [line, words] : std::vector<std::pair<std::string, std::string>>{
             {"", "over 1 MiB"},
             {repeated("[", 1'000'000), "32 deep"},
             {"[" + repeated("1,", 100'000) + "1]", "from 1 to 100"},
             {"[" + repeated("{},", 300'000) + "{}]", "from 1 to 100"},
             {R"({"jsonrpc":"2.0","id":1,"method":"filters.set","params":{"stream":"main","filters":")" +
                  repeated("blur,", 200'000) + R"(blur"}})",
              "64"}}) {
        REQUIRE(control.socket().send(line + "\n"));
        const std::string reply = control.next_message().dump();
        CHECK_MESSAGE(has(reply, words), reply);
    }

    std::list<Control> clients;
    while (clients.size() < 255) {
        clients.emplace_back(folder).call("service.get");
    }
    const Outcome refused = run(folder, "vidweir ctl streams.list");
    CHECK((refused.status == 1 && has(refused.errors, "256 clients are connected")));
    clients.clear();
    wait_until([&] { return run(folder, "vidweir ctl streams.list").status == 0; });
    CHECK(service.stop().status == 0);
}

}  // namespace
}  // namespace vidweir::testing
