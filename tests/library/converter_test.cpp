#include <doctest/doctest.h>

#include <future>
#include <list>

#include "pipeline/filters/chain.hpp"
#include "service/library/vidweir.h"
#include "tests/rig/process.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/lent_frame.hpp"

namespace vidweir::testing {
namespace {

using Opened = std::unique_ptr<vidweir_converter, void (*)(vidweir_converter*)>;
using Allocated = std::unique_ptr<vidweir_frame, void (*)(vidweir_frame*)>;

VideoFormat plain(const char* name, Size size) {
    return untagged_format(pixel_format(name), size);
}

Opened opened(const VideoFormat& from, const VideoFormat& to, const char* filters = nullptr,
              std::vector<const char*> options = {}) {
    const std::string device = "device=" + std::to_string(test_device()->description().index);
    options.insert(options.end(), {device.c_str(), nullptr});
    return {vidweir_open(from.pixels->name.c_str(), from.size.width, from.size.height, to.pixels->name.c_str(),
                         to.size.width, to.size.height, filters, options.data()),
            vidweir_close};
}

Frame converted(const Opened& converter, const Frame& input, const VideoFormat& format) {
    Frame output = FramePool().frame(format);
    if (vidweir_convert(converter.get(), LentFrame(input), LentFrame(output)) != 0) {
        throw std::runtime_error(vidweir_error());
    }
    return output;
}

Frame flat(const VideoFormat& format, uint8_t byte) {
    Frame frame = FramePool().frame(format);
    std::fill_n(frame.planes[0].data, frame.planes[0].stride * format.size.height, byte);
    return frame;
}

bool fails_with(bool has_failed, const std::string& words) {
    INFO(vidweir_error());
    return has_failed && has(vidweir_error(), words);
}

TEST_CASE("the library gives the service's pixels for any strides, at once or in two halves, from many threads") {
    const VideoFormat from = plain("bgr0", {301, 203});
    const VideoFormat to = plain("nv12", {200, 150});
    const Recipe recipe{
        .chain = read_chain("scale=200:150:area"), .pixels = to.pixels, .matrix = Matrix::bt709, .range = Range::full};
    const auto work = [&](int seed) {
        Executor executor(test_device(), make_plan(from, recipe, test_device()->target()));
        const Opened converter = opened(from, to, nullptr, {"scale=area", "matrix=bt709", "range=full"});
        Random random = seeded(std::to_string(seed));
        std::list<GuardedFrame> inputs;
        std::list<GuardedFrame> outputs;
        int right = 0;
        for (int count = 0; count < 16; ++count) {
            inputs.emplace_back(from, random).fill(random);
            const Frame& output = outputs.emplace_back(executor.plan().output, random).frame();
            vidweir_submit(converter.get(), LentFrame(inputs.back().frame()), LentFrame(output));
        }
        for (; !inputs.empty() && vidweir_collect(converter.get()) == 0; inputs.pop_front(), outputs.pop_front()) {
            const Frame expected = executor.submit(inputs.front().frame()).collect();
            right += static_cast<int>(
                same_picture(outputs.front().frame(), expected) && outputs.front().guards_are_intact() &&
                same_picture(converted(converter, inputs.front().frame(), expected.format), expected));
        }
        return right;
    };
    std::vector<std::future<int>> threads(4);
    std::ranges::generate(threads, [&, seed = 0]() mutable { return std::async(std::launch::async, work, ++seed); });
    for (std::future<int>& thread : threads) {
        CHECK(thread.get() == 16);
    }
}

TEST_CASE("damage gives the pixels of a whole conversion, and leaves those far from it alone") {
    Random random = seeded("damage");
    const VideoFormat screen = plain("bgr0", {1001, 603});
    const VideoFormat video = plain("yuv420p", {1001, 603});
    const std::vector<std::tuple<VideoFormat, VideoFormat, const char*>> cases{{screen, video, ""},
                                                                               {video, screen, ""},
                                                                               {screen, plain("nv12", {712, 400}), ""},
                                                                               {video, plain("bgr0", {1400, 900}), ""},
                                                                               {video, plain("nv12", video.size), ""},
                                                                               {video, video, "unsharp,invert"}};
    for (const auto& each : cases) {
        const auto& [from, to, filters] = each;
        const Opened converter = opened(from, to, filters);
        GuardedFrame input(from, random);
        GuardedFrame other(from, random);
        input.fill(random);
        const GuardedFrame output(to, random);
        REQUIRE(vidweir_convert(converter.get(), LentFrame(input.frame()), LentFrame(output.frame())) == 0);
        for (const int count : {0, 1, 1, 2, 7, 30, 300}) {
            other.fill(random);
            std::vector<vidweir_rectangle> damage;
            while (count_of(damage) < count) {
                const auto [x, y, size] = splice_in(other.frame(), input.frame(), count < 30 ? 200 : 8, random);
                damage.push_back({x, y, size.width, size.height});
            }
            REQUIRE(vidweir_convert_damage(converter.get(), LentFrame(input.frame()), LentFrame(output.frame()),
                                           damage.data(), damage.size()) == 0);
            CHECK_MESSAGE(same_picture(output.frame(), converted(converter, input.frame(), to)),
                          describe(std::get<1>(each)));
        }
        CHECK(output.guards_are_intact());

        const Frame untouched = flat(to, 7);
        const vidweir_rectangle corner{-10, -10, 74, 74};
        REQUIRE(vidweir_convert_damage(converter.get(), LentFrame(input.frame()), LentFrame(untouched), &corner, 1) ==
                0);
        const auto written = std::count_if(untouched.planes[0].data, untouched.planes[0].row(to.size.height),
                                           [](uint8_t byte) { return byte != 7; });
        CHECK(written > 40L * 40);
        CHECK(written < 4L * 160 * 160);
    }
}

TEST_CASE("values, chains and pictures change between frames, and a refused change alters nothing") {
    const VideoFormat grey = plain("gray", {256, 128});
    const Frame input = flat(grey, 100);
    const Opened converter = opened(grey, grey, "adjust");
    const Frame output = converted(converter, input, grey);
    const auto top_left = [&] {
        REQUIRE(vidweir_convert_damage(converter.get(), LentFrame(input), LentFrame(output), nullptr, 0) == 0);
        return int{*output.planes[0].data};
    };
    CHECK(top_left() == 100);
    CHECK(vidweir_set_value(converter.get(), "adjust", "brightness", "0.2") == 0);
    CHECK(top_left() == 151);
    CHECK(fails_with(vidweir_set_value(converter.get(), "adjust", "gamma", "99") != 0, "from 0.1 to 10"));
    CHECK(fails_with(vidweir_set_value(converter.get(), "adjsut", "gamma", "2") != 0, "did you mean 'adjust'"));
    CHECK(fails_with(vidweir_set_filters(converter.get(), "overlay=logo") != 0, "vidweir_set_picture"));
    CHECK(top_left() == 151);

    const VideoFormat logo = plain("rgba", {8, 8});
    CHECK(vidweir_set_picture(converter.get(), "logo", flat(logo, 255).planes[0].row(7), 8, 8, -64) == 0);
    CHECK(vidweir_set_filters(converter.get(), "overlay=logo") == 0);
    CHECK(top_left() == 255);
    CHECK(vidweir_set_picture(converter.get(), "logo", flat(logo, 0).planes[0].data, 8, 8, 64) == 0);
    CHECK(top_left() == 100);

    CHECK(vidweir_set_filters(converter.get(), "spot") == 0);
    top_left();
    CHECK(Json::parse(vidweir_results(converter.get()))["spot"]["found"] == false);
}

TEST_CASE("a wrong call to the library fails with its cause") {
    const VideoFormat from = plain("bgr0", {301, 203});
    const VideoFormat to = plain("yuv420p", from.size);
    CHECK(fails_with(vidweir_open("bgrx", 8, 8, "nv12", 8, 8, nullptr, nullptr) == nullptr,
                     "unknown pixel format 'bgrx'"));
    CHECK(fails_with(vidweir_open("bgr0", 8, 8, "nv12", 8, -8, nullptr, nullptr) == nullptr, "from 1 to 16384"));
    CHECK(fails_with(vidweir_open(nullptr, 8, 8, "nv12", 8, 8, nullptr, nullptr) == nullptr, "input_format is NULL"));
    CHECK(fails_with(!opened(from, to, "blurr"), "did you mean 'blur'"));
    CHECK(fails_with(!opened(from, to, nullptr, {"matrx=bt709"}), "did you mean 'matrix'"));
    CHECK(fails_with(!opened(from, to, nullptr, {"range=tv"}), "range: "));

    Opened converter = opened(from, to);
    const Allocated input(vidweir_allocate_input(converter.get()), vidweir_free_frame);
    const Allocated output(vidweir_allocate_output(converter.get()), vidweir_free_frame);
    CHECK(fails_with(vidweir_convert(nullptr, input.get(), output.get()) != 0, "converter is NULL"));
    CHECK(fails_with(vidweir_convert(converter.get(), input.get(), input.get()) != 0,
                     "output, plane 1 of yuv420p: it is NULL"));
    CHECK(fails_with(vidweir_convert(converter.get(), output.get(), output.get()) != 0, "its rows have 1204 bytes"));
    const vidweir_rectangle inverted{9, 9, -1, 4};
    CHECK(
        fails_with(vidweir_convert_damage(converter.get(), input.get(), output.get(), &inverted, 1) != 0, "negative"));
    CHECK(fails_with(vidweir_collect(converter.get()) != 0, "submit one first"));
    // Closing waits for the frames that are under way.
    std::fill_n(input->planes[0], 4, 0);
    *output->planes[0] = 0;
    int accepted = 0;
    while (accepted < 99 && vidweir_submit(converter.get(), input.get(), output.get()) == 0) {
        ++accepted;
    }
    CHECK(fails_with(accepted == 16, "collect one first"));
    converter.reset();
    CHECK(*output->planes[0] == 16);
}

}  // namespace
}  // namespace vidweir::testing
