#include "pipeline/plan/plan.hpp"

#include <doctest/doctest.h>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/support/error.hpp"
#include "tests/support/random_filters.hpp"

namespace vidweir {
namespace {

constexpr Target cpu{Schedule::strips, 2};
constexpr const char* camera_chain = "scale=1280:720,blur=sigma=1,unsharp=sigma=1.5:amount=1,adjust=contrast=1.2";

Plan plan_for(const Json& chain, Target target = cpu, Size size = {1920, 1080}) {
    return make_plan(untagged_format(pixel_format("yuv420p"), size), {read_chain(chain)}, target);
}

TEST_CASE("a chain of local filters is one pass, and one launch on a CPU") {
    CHECK(plan_for(camera_chain).launches.size() == 1);
    CHECK(plan_for(camera_chain, {Schedule::grid}).passes.size() == 1);
    CHECK(plan_for(camera_chain, {Schedule::strips, 2, false}).launches.size() == 4);
    CHECK(plan_for("adjust,invert,threshold", {Schedule::grid}).launches.size() == 1);
    // Down the rows, then along them, for all three planes at once.
    CHECK(plan_for("blur=2", {Schedule::grid}).launches.size() == 2);
    // A filter that reads only near neighbours does both in one.
    CHECK(plan_for("median,blur,sobel,dilate", {Schedule::grid}).launches.size() == 4);
}

TEST_CASE("planes that a chain leaves alone get no kernel") {
    CHECK(plan_for("").launches.empty());
    CHECK(plan_for("invert,invert,blur=enabled=false").launches.empty());
    const Plan sharp = plan_for("unsharp");
    CHECK(sharp.unchanged ==
          std::array<std::optional<PlaneView>, 4>{std::nullopt, PlaneView{1}, PlaneView{2}, std::nullopt});
    CHECK(std::ranges::count(sharp.touched, true) == 2);
    const Plan moved = plan_for("crop=640:360:10:20,flip=vertical");
    CHECK(moved.launches.empty());
    CHECK(moved.unchanged[1] == PlaneView{1, 5, 189, -1});
    CHECK(plan_for("grayscale").launches.empty());
    CHECK(plan_for("threshold").constant[2] == std::vector<uint8_t>{128});
}

TEST_CASE("planes that live values leave alone are shared, by the program that would change them") {
    for (const Target target : {cpu, Target{Schedule::grid}}) {
        const Plan whole = plan_for("adjust=contrast=1.2:hue=1", target);
        CHECK(std::ranges::count(whole.touched, true) == 6);
        for (const auto& [chain, planes] :
             {std::pair{"adjust=contrast=1.2", 1}, {"adjust=saturation=2", 2}, {"adjust", 0}}) {
            const Plan plan = plan_for(chain, target);
            CHECK(std::ranges::count(plan.touched, true) == 2 * planes);
            CHECK(std::ranges::count(plan.unchanged, std::optional<PlaneView>()) == planes + 1);
            CHECK((plan.source == whole.source));
        }
    }
}

TEST_CASE("large results go past the cache at any live value, unless many of their lines would be open at once") {
    const auto goes_past = [](const char* chain, const char* format) {
        return make_plan(untagged_format(pixel_format("nv12"), {1920, 1080}),
                         {read_chain(chain), &pixel_format(format)},
                         {.schedule = Schedule::strips, .cached_bytes = 2'500'000})
            .source.contains("#define PAST_CACHE");
    };
    CHECK(goes_past("adjust=contrast=2", "nv12"));
    CHECK(!goes_past("unsharp", "nv12"));
    CHECK(!goes_past("", "gbrp"));
}

/// All that reaches the device as data.
Numbers data_of(const Plan& plan) {
    Numbers data = plan.table;
    for (const Table& table : plan.tables) {
        data.append_range(*table.content());
    }
    return data;
}

/// Values that differ from the example's, and suit it.
std::vector<Json> other_values(const Parameter& parameter, const Json& usual) {
    using enum Parameter::Kind;
    if (parameter.kind == number || parameter.kind == integer) {
        const double step = parameter.kind == integer ? 7 : (parameter.maximum - parameter.minimum) / 500;
        const double from = usual.is_null() ? std::max(0.0, parameter.minimum) : usual.get<double>();
        return {from + (from + step > parameter.maximum ? -step : step), parameter.minimum};
    }
    if (parameter.kind == choice) {
        return {parameter.choices.back(), parameter.choices.front()};
    }
    return parameter.kind == colour ? std::vector<Json>{"0x4080e0"}
           : parameter.kind == text ? std::vector<Json>{"Other\nwords", ""}
                                    : std::vector<Json>{};
}

TEST_CASE("a live value never changes the source") {
    int changed = 0;
    for (const Target target : {cpu, Target{Schedule::grid}}) {
        for (const FilterType& type : catalogue()) {
            const Json example = to_json(read_chain(Json::array({testing::example_of(type)})))[0];
            const Plan usual = plan_for(Json::array({example}), target, {640, 360});
            for (const Parameter& parameter : type.parameters) {
                for (const Json& value : parameter.change == Parameter::Change::live
                                             ? other_values(parameter, example.value(parameter.name, Json()))
                                             : std::vector<Json>{}) {
                    Json filter = example;
                    filter[parameter.name] = value;
                    try {
                        const Plan plan = plan_for(Json::array({filter}), target, {640, 360});
                        CHECK_MESSAGE((plan.source == usual.source), filter.dump());
                        changed += data_of(plan) != data_of(usual) ? 1 : 0;
                    } catch (const UsageError&) {
                        // It does not go with the example's other values.
                    }
                }
            }
        }
    }
    CHECK(changed > 120);
}

TEST_CASE("measuring alone reads one plane and writes none") {
    const Plan plan = make_plan(untagged_format(pixel_format("yuv420p"), {640, 480}),
                                {.chain = read_chain("blur,spot=draw=true,adjust"), .measures_apart = true}, cpu);
    CHECK(plan.touched_to_measure == std::array<bool, 8>{true});
    CHECK(plan.measuring_launches == 4);
    CHECK(plan.launches.size() > 4);
}

TEST_CASE("sigma compiles nothing within a band, and neither does the frame's size") {
    CHECK((plan_for("blur=0").source == plan_for("blur=0.5").source));
    CHECK((plan_for("blur=1.55").source == plan_for("blur=2").source));
    CHECK((plan_for("blur=2.1").source == plan_for("blur=3").source));
    CHECK((plan_for("blur=17").source == plan_for("blur=22").source));
    CHECK((plan_for("blur=3").source != plan_for("blur=3.1").source));
    CHECK((plan_for("blur,sobel").source == plan_for("blur,sobel", cpu, {1366, 768}).source));
}

TEST_CASE("fixed point is used only where its error is provably small") {
    const auto is_fixed = [](const Plan& plan) { return plan.source.contains("#define LANES 32"); };
    const VideoFormat input = untagged_format(pixel_format("yuv420p"), {640, 480});
    CHECK(is_fixed(make_plan(input, {.pixels = &pixel_format("bgra")}, cpu)));
    CHECK(!is_fixed(make_plan(input, {.pixels = &pixel_format("rgb48le")}, cpu)));
    CHECK(is_fixed(plan_for("blur=2,median,invert")));
    CHECK(!is_fixed(plan_for("blur=2.1")));
    CHECK(!is_fixed(plan_for("unsharp")));
    CHECK(is_fixed(plan_for("dilate,threshold")));
    CHECK(!is_fixed(plan_for("blur,threshold")));
    const VideoFormat deep = untagged_format(pixel_format("yuv420p10le"), {640, 480});
    CHECK(is_fixed(make_plan(deep, {read_chain("median,scale=700:500:bilinear"), &pixel_format("p010le")}, cpu)));
    CHECK(!is_fixed(make_plan(deep, {.pixels = &pixel_format("yuv444p16le")}, cpu)));
    CHECK(is_fixed(make_plan(deep, {.pixels = &pixel_format("yuv420p")}, cpu)));
    CHECK(!is_fixed(make_plan(deep, {.pixels = &pixel_format("bgra")}, cpu)));
    CHECK(!is_fixed(plan_for("scale=64:40,scale=64:48,scale=64:40,scale=64:48", cpu, {64, 48})));
}

TEST_CASE("untagged frames get the usual colours, and outputs follow their input") {
    const auto matrix_at = [](Size size) { return untagged_format(pixel_format("nv12"), size).matrix; };
    CHECK(matrix_at({720, 576}) == Matrix::bt601);
    CHECK(matrix_at({1280, 540}) == Matrix::bt709);
    CHECK(matrix_at({720, 578}) == Matrix::bt709);
    CHECK(plan_for("scale=320:180").output.matrix == Matrix::bt709);

    const VideoFormat jpeg = untagged_format(pixel_format("yuvj420p"), {1920, 1080});
    CHECK(jpeg == VideoFormat{jpeg.pixels, jpeg.size, Matrix::bt601, Range::full, sited_centre});
    CHECK(make_plan(jpeg, {.pixels = &pixel_format("yuv420p")}, cpu).output.range == Range::limited);
}

TEST_CASE("scaling keeps the picture's shape on screen") {
    VideoFormat input = untagged_format(pixel_format("yuv420p"), {720, 576});
    input.pixel_aspect = {64, 45};
    CHECK(make_plan(input, {read_chain("scale=1280:720")}, cpu).output.pixel_aspect == Ratio{1, 1});
    CHECK(make_plan(input, {read_chain("scale=333:-2")}, cpu).output.pixel_aspect == Ratio{64, 45});
}

TEST_CASE("a filter that does not suit its picture is refused by its id") {
    CHECK_THROWS_WITH_AS(plan_for("crop=100:100:1900:0:id=door"),
                         "door: 100x100 at 1900,0 does not fit in the 1920x1080 picture; make it smaller or move it",
                         UsageError);
    CHECK_THROWS_AS(plan_for("scale=height=16384"), UsageError);
}

}  // namespace
}  // namespace vidweir
