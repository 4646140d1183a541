#include <doctest/doctest.h>
#include <fmt/format.h>

#include <regex>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "tests/reference/filters.hpp"
#include "tests/rig/process.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/random_filters.hpp"

namespace vidweir::testing {
namespace {

Size small_size(Random& random) {
    return {between(random, 1, 5), between(random, 1, 5)};
}

Size usual_size(Random& random) {
    return {between(random, 33, 150), between(random, 20, 60)};
}

/// Large enough to be shared among several workers.
Size large_size(Random& random) {
    return {between(random, 600, 700), between(random, 200, 260)};
}

const PixelFormat& any_format(Random& random) {
    return *testable_formats().at(between(random, 0, count_of(testable_formats()) - 1));
}

void check_chain(const std::string& chain, const std::string& from, Size size, const std::string& to,
                 double tolerance = 1) {
    Random random = seeded(chain + from);
    const VideoFormat input = random_format(pixel_format(from), size, random);
    check_against_reference(
        {input,
         {read_chain(chain), &pixel_format(to), {}, from == to ? std::optional(input.range) : std::nullopt},
         tolerance},
        random);
}

/// On the grid, each size of transform takes seconds to compile, so these filters share one.
bool uses_fourier(const FilterType& type) {
    return std::ranges::contains(std::array{"spectrum", "frequency", "hologram", "propagate"}, type.name);
}

/// Every choice of every parameter, with the rest at random.
void check_filter(const FilterType& type) {
    REQUIRE_MESSAGE(reference::filters().contains(type.name), type.name, " has no reference");
    Random random = seeded(type.name);
    std::vector<Json> variants(3, Json::object());
    for (const Parameter& parameter : type.parameters) {
        variants.resize(std::max(variants.size(), parameter.choices.size()), Json::object());
        for (size_t index = 0; index < parameter.choices.size() && type.name != "text"; ++index) {
            variants[index][parameter.name] = parameter.choices[index];
        }
    }
    variants.push_back(Json::object());
    const std::array usual{"yuv420p", "rgba", "yuv422p10le"};
    for (size_t index = 0; index < variants.size(); ++index) {
        const PixelFormat& pixels = uses_fourier(type)
                                        ? pixel_format(std::array{"yuv420p", "rgba", "gray16le"}.at(index % 3))
                                    : index < usual.size() ? pixel_format(usual.at(index))
                                                           : any_format(random);
        const bool is_last = index + 1 == variants.size();
        Size size = index == 0 ? large_size(random) : is_last ? small_size(random) : usual_size(random);
        size = uses_fourier(type)         ? Size{30, 18}
               : type.name == "disparity" ? Size{2 * size.width / 3 + 2, size.height / 2 + 1}
                                          : size;
        const VideoFormat input = random_format(pixels, size, random);
        Json filter = random_filter(type, size, random);
        filter.update(variants[index]);
        check_against_reference({input, {read_chain(Json::array({filter}))}}, random);
    }
}

void check_conversions(const char* name, Size (*size)(Random&)) {
    Random random = seeded(name);
    std::vector<const PixelFormat*> outputs = testable_formats();
    std::ranges::shuffle(outputs, random);
    for (size_t index = 0; index < outputs.size(); ++index) {
        const VideoFormat tags = random_format(*outputs[index], {1, 1}, random);
        const auto upsampling = between(random, 0, 3) == 0 ? ChromaUpsampling::nearest : ChromaUpsampling::bilinear;
        check_against_reference({random_format(*testable_formats()[index], size(random), random),
                                 {{}, outputs[index], tags.matrix, tags.range, {}, upsampling}},
                                random);
    }
}

TEST_CASE("every format converts as the reference does") {
    check_conversions("usual", usual_size);
}

TEST_CASE("every format converts at the smallest sizes") {
    check_conversions("small", small_size);
}

TEST_CASE("the common conversions hold at sizes that several workers share") {
    Random random = seeded("common");
    for (const auto& [from, to] : {std::pair{"yuv420p", "bgra"},
                                   {"nv12", "rgb24"},
                                   {"bgr0", "yuv420p"},
                                   {"rgb24", "nv12"},
                                   {"yuyv422", "yuv420p"},
                                   {"yuv444p", "bgr0"},
                                   {"yuv420p", "uyvy422"},
                                   {"p010le", "yuv420p"}}) {
        check_chain("", from, large_size(random), to);
    }
    check_against_reference({untagged_format(pixel_format("yuv420p"), large_size(random)),
                             {.pixels = &pixel_format("bgra"), .upsampling = ChromaUpsampling::nearest}},
                            random);
}

TEST_CASE("results that are written past the cache are the same") {
    if (!test_device()->works_in_place()) {
        MESSAGE("SKIPPED: only a CPU writes past its caches");
        return;
    }
    Random random = seeded("past the cache");
    for (const auto& [from, to, chain] : {std::tuple{"yuv420p", "rgb24", ""},
                                          {"yuv420p", "yuvj420p", ""},
                                          {"nv12", "bgra", ""},
                                          {"p010le", "nv12", ""},
                                          {"yuv420p10le", "p010le", ""},
                                          {"yuv420p10le", "rgb48le", ""},
                                          {"nv12", "nv12", "mask=200:90:150:40"}}) {
        GuardedFrame input(untagged_format(pixel_format(from), large_size(random)), random);
        input.fill(random);
        const auto plan_for = [&](const Target& target) {
            return make_plan(input.frame().format, {read_chain(chain), &pixel_format(to)}, target);
        };
        Executor usual(test_device(), plan_for({Schedule::strips, 2}));
        const Plan plan = plan_for({.schedule = Schedule::strips, .workers = 2, .cached_bytes = 0});
        REQUIRE(plan.source.starts_with("#define PAST_CACHE"));
        Executor streaming(test_device(), plan);
        const Frame expected = usual.submit(input.frame()).collect();
        CHECK(same_picture(streaming.submit(input.frame()).collect(), expected));
        // Few of its rows are aligned.
        const GuardedFrame output(plan.output, random);
        streaming.submit(input.frame(), output.frame()).collect();
        CHECK(same_picture(output.frame(), expected));
        CHECK(output.guards_are_intact());
    }
}

/// In parts, so that they can run side by side. VIDWEIR_TEST_FILTER names the only one to run.
void check_catalogue(size_t part) {
    const char* only = std::getenv("VIDWEIR_TEST_FILTER");
    for (size_t index = part; index < catalogue().size(); index += 2) {
        if (only == nullptr || catalogue()[index].name == only) {
            check_filter(catalogue()[index]);
        }
    }
}

TEST_CASE("every other filter in the catalogue matches its reference") {
    check_catalogue(0);
}

TEST_CASE("the rest of the catalogue matches its references") {
    check_catalogue(1);
}

TEST_CASE("random chains match the reference, fused and unfused") {
    Random random = seeded("chains");
    for (int round = 0; round < 12; ++round) {
        Size size = round % 6 == 0 ? large_size(random) : round % 6 == 1 ? small_size(random) : usual_size(random);
        const VideoFormat input = random_format(any_format(random), size, random);
        Json chain = Json::array();
        for (int length = between(random, 2, 5); length > 0; --length) {
            const FilterType& type = catalogue().at(between(random, 0, count_of(catalogue()) - 1));
            // These two decide by sums, which the rounding of earlier filters can tip.
            const bool is_fit = !uses_fourier(type) && type.name != "disparity" && type.name != "radial_symmetry";
            chain.push_back(random_filter(is_fit ? type : filter_type("haar"), size, random));
        }
        check_against_reference({input, {read_chain(chain), &any_format(random)}, 1, true}, random);
    }
}

// Oclgrind interprets kernels, so it is given only this, and by the next case.
TEST_CASE("kernels at small odd sizes" * doctest::skip()) {
    Random random = seeded("odd");
    const auto odd_size = [&] { return Size{2 * between(random, 2, 9) + 1, 2 * between(random, 2, 3) + 1}; };
    for (const FilterType& type : catalogue()) {
        if (type.name == "propagate") {
            // Its margins alone make a transform that would be interpreted for minutes.
            continue;
        }
        Size size = type.name == "disparity" ? Size{10, 3} : uses_fourier(type) ? Size{5, 3} : odd_size();
        const VideoFormat input =
            random_format(between(random, 0, 1) == 0 ? pixel_format("yuv420p") : any_format(random), size, random);
        check_against_reference({input, {read_chain(Json::array({random_filter(type, size, random)}))}}, random);
    }
    check_conversions("odd", [](Random& own) { return Size{2 * between(own, 0, 4) + 1, 2 * between(own, 0, 2) + 1}; });
}

TEST_CASE("Oclgrind finds no stray access, race or wrong call in them, on a device with small work-groups") {
    const Folder folder;
    if (run(folder, "command -v oclgrind").status != 0) {
        MESSAGE("SKIPPED: Oclgrind is not installed");
        return;
    }
    // Its interpreter lacks much that an optimiser makes. VkFFT's work-items wait for each other before they write in
    // place, but name only local memory for that.
    const std::string options =
        "-cl-opt-disable -Dalways_inline=noinline -D__builtin_prefetch(...)= -D__builtin_sqrtf=sqrt "
        "-D__builtin_popcountl=popcount -D__builtin_constant_p(value)=0 -DGLIMPSE(cell)=atomic_or(cell,0) "
        "-Dbarrier(fence)=barrier(3)";
    const Outcome outcome =
        run(folder,
            "VIDWEIR_CACHE=. VIDWEIR_TEST_DEVICE=Oclgrind oclgrind --check-api --data-races --uniform-writes "
            "--max-wgsize 32 --max-errors 5 --build-options '" +
                options + "' vidweir_tests --no-skip '--test-case=kernels at small odd sizes'");
    CHECK_MESSAGE((outcome.status == 0 && has(outcome.output, " 1 passed")), outcome.output);
    CHECK(std::regex_replace(outcome.errors, std::regex("[0-9]+ warnings? generated.\n"), "") == "");
}

TEST_CASE("the camera chain matches the reference") {
    check_chain("scale=426:240,blur=sigma=1,unsharp=sigma=1.5:amount=1,adjust=contrast=1.2", "yuv420p", {639, 360},
                "yuv420p");
}

TEST_CASE("scaling holds at whole ratios, extreme ratios and a kept shape") {
    for (const char* chain : {"scale=48:32", "scale=32:64", "scale=100:64:lanczos", "scale=192:128:bilinear",
                              "scale=48:32:area", "scale=192:128:nearest", "scale=1:1", "scale=7:300:lanczos",
                              "scale=width=50", "scale=-2:45", "scale=64:-1,scale=96:64:area"}) {
        check_chain(chain, "yuv420p", {96, 64}, "yuv420p");
    }
    check_chain("scale=40:30", "rgb24", {1, 1}, "nv12");
    check_chain("scale=96:32:area", "bgr0", {192, 64}, "yuv420p");
    check_chain("scale=137:77:area", "bgr0", {192, 108}, "nv12");
    check_chain("scale=192:108:bilinear", "yuv420p", {137, 77}, "bgr0");
    check_chain("scale=3:2", "gray", {16384, 2}, "gray");
}

TEST_CASE("planes that are shared, and not computed, match the reference") {
    for (const char* format : {"yuv420p", "p010le", "yuyv422", "rgb24"}) {
        for (const char* chain :
             {"crop=40:21:10:6", "flip=vertical,crop=30:20:6:8,flip=vertical,crop=8:8:4:2,flip=vertical"}) {
            check_chain(chain, format, {64, 38}, format);
        }
    }
    check_chain("grayscale", "p010le", {33, 17}, "p010le");
    check_chain("crop=20:10:2:2", "yuv420p", {33, 17}, "yuva420p");
}

TEST_CASE("wide filters match the reference") {
    check_chain("blur=8", "yuv420p", {90, 70}, "yuv420p");
    check_chain("blur=8.1", "yuv420p", {200, 150}, "yuv420p", 2);
    check_chain("blur=30:wrap", "gray", {200, 150}, "gray", 2);
    check_chain("blur=500:nearest", "yuv422p", {40, 9}, "yuv422p", 2);
    check_chain("unsharp=12:1", "gray", {120, 90}, "gray", 2);
    check_chain("unsharp=9:1:log", "gray", {50, 40}, "gray", 2);
    check_chain("dilate=17:disk", "yuv420p", {80, 60}, "yuv420p");
    check_chain("erode=64:cross", "gray", {20, 50}, "gray");
    check_chain("blur=7,blur=7,blur=7,laplacian", "gray", {70, 300}, "gray");
    check_chain("blur=2,sobel", "gray", {4200, 40}, "yuv420p");
}

TEST_CASE("turns are exact, and large windows and regions match the reference") {
    check_chain("rotate=90", "yuv420p", {99, 70}, "yuv420p", 1e-6);
    check_chain("rotate=-90,flip", "yuv420p10le", {70, 99}, "yuv420p10le", 1e-6);
    check_chain("blur,rotate=270", "nv12", {70, 50}, "bgra");
    check_chain("pad=300:80:0x000000:37:9", "yuv420p", {131, 50}, "yuv420p");
    check_chain("lens=fov=170:pan=20:tilt=10", "gray", {900, 520}, "gray");
    check_chain("median=9", "yuv420p", {140, 76}, "yuv420p");
    check_chain("median=9", "yuv420p10le", {140, 76}, "yuv420p10le", 1e-6);
    check_chain("median=2", "yuv420p", {300, 24}, "yuv420p");
    check_chain("mask=33:7:120:40:size=16:color=0x30a0f0,mask=200:21:50:9:blur:size=4", "yuv420p", {300, 60}, "bgra");
    check_chain("mask=33:7:120:40:size=16:color=0x30a0f0", "rgb24", {300, 60}, "nv12");
}

TEST_CASE("transforms hold with a margin, at prime sizes and at one pixel, and large kernels go through them") {
    for (const char* chain : {"frequency=sigma=2", "frequency=highpass:low=0.15:order=1"}) {
        check_chain(chain, "gray16le", {100, 74}, "gray");
    }
    check_chain("spectrum", "yuv420p", {37, 24}, "gray");
    check_chain("spectrum", "gray", {1, 1}, "gray");
    check_chain("frequency", "gray", {1, 1}, "gray");
    Random random = seeded("kernel");
    const Json chain{{{"type", "convolve"}, {"kernel", random_weights({34, 27}, random)}}};
    const VideoFormat input = random_format(pixel_format("yuv420p"), {30, 18}, random);
    CHECK(make_plan(input, {read_chain(chain)}, {}).source.contains("multiply_fields("));
    check_against_reference({input, {read_chain(chain)}}, random);
}

TEST_CASE("transforms hold at lengths of each radix, at primes, and across workers") {
    for (const Size size : {Size{96, 40}, {74, 45}, {37, 23}, {2, 7}, {128, 162}}) {
        check_chain("spectrum", "gray16le", size, "gray16le");
    }
    check_chain("frequency=notch:low=0.05:u=0.47:v=0.1", "gray16le", {22, 13}, "gray16le");
}

TEST_CASE("planes that live values leave alone match the reference") {
    for (const char* format : {"yuv420p", "nv12", "p010le"}) {
        for (const char* chain : {"adjust", "adjust=contrast=1.3", "adjust=saturation=0.6"}) {
            check_chain(chain, format, {67, 35}, format);
        }
    }
}

TEST_CASE("blurs, levels and ten bits hold in fixed point") {
    check_chain("blur=2,median,invert", "yuv420p", {131, 47}, "nv12");
    check_chain("blur=0", "rgba", {131, 47}, "rgba", 1e-6);
    check_chain("dilate,threshold=0.37", "yuv420p10le", {131, 47}, "yuv420p10le");
    check_chain("median,scale=150:60:bilinear", "yuv420p10le", {131, 47}, "p010le");
    check_chain("flip,scale=90:30:area", "p010le", {131, 47}, "yuv420p10le");
}

TEST_CASE("a word with bits beyond its depth counts as the largest code") {
    const Frame frame = test_device()->pool().frame(untagged_format(pixel_format("yuv420p10le"), {70, 6}));
    for (int plane = 0; plane < 3; ++plane) {
        fill_plane(frame.planes.at(plane), frame.plane_bytes(plane), std::vector<uint8_t>{0x00, 0x84});
    }
    Executor executor(test_device(), make_plan(frame.format, {read_chain("dilate")}, test_device()->target()));
    const Frame result = executor.submit(frame).collect();
    CHECK(result.planes[0].data[0] + 256 * result.planes[0].data[1] == 1023);
}

TEST_CASE("values that overflow an integer still clamp") {
    check_chain("adjust=contrast=10:gamma=0.1,adjust=contrast=10", "gray", {40, 9}, "gray");
}

TEST_CASE("dither keeps the mean of each level, and leaves whole codes alone") {
    Random random = seeded("dither");
    constexpr Size size{150, 40};
    for (const auto& [from, to] : {std::pair{"yuv420p10le", "yuv420p"}, {"p010le", "nv12"}}) {
        const VideoFormat format = untagged_format(pixel_format(from), size);
        const Frame input = test_device()->pool().frame(format);
        for (const Target target : test_targets(random)) {
            Executor executor(test_device(), make_plan(format, {.pixels = &pixel_format(to)}, target));
            for (const int level : {0, 64, 65, 514, 939, 940}) {
                for (int y = 0; y < size.height; ++y) {
                    std::fill_n(reinterpret_cast<uint16_t*>(input.planes[0].row(y)), size.width,
                                level << format.pixels->shift);
                }
                const GuardedFrame output(executor.plan().output, random);
                executor.submit(input, output.frame()).collect();
                const std::vector<double> codes = output.read()[0].values;
                INFO(std::string(from), " at ", level);
                CHECK(std::ranges::min(codes) == level / 4);
                CHECK(std::ranges::max(codes) == divide_up(level, 4));
                CHECK(std::abs(std::ranges::fold_left(codes, 0.0, std::plus{}) / count_of(codes) - level / 4.0) < 0.01);
            }
        }
    }
}

TEST_CASE("a chain that changes nothing is exact") {
    for (const char* format : {"yuv420p", "p010le", "yuyv422", "rgba", "gray16le"}) {
        check_chain(
            "wavelet_denoise=0:3,blur=0,unsharp=amount=0,adjust,invert,invert,flip,flip,scale=37:22,crop=37:22,dilate="
            "0,sobel=enabled="
            "false",
            format, {37, 22}, format, 1e-6);
    }
}

}  // namespace
}  // namespace vidweir::testing
