#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "pipeline/filters/chain.hpp"
#include "pipeline/support/error.hpp"
#include "tests/reference/filters.hpp"
#include "tests/support/harness.hpp"

namespace vidweir::testing {
namespace {

/// In 16 bits, as a laboratory's camera gives it.
reference::Plane scene(Size size, const std::function<double(int, int)>& value) {
    return reference::Plane{}.make(size.width, size.height, [&](int x, int y) {
        return std::round(65535 * std::clamp(value(x, y), 0.0, 1.0)) / 65535;
    });
}

struct Seen {
    reference::Plane picture;
    /// By the filter's id.
    Json found;
};

/// Has `judge` look at the result of each frame, under each schedule.
void watch(const std::string& chain, const std::vector<reference::Plane>& frames,
           const std::function<void(size_t, const Seen&)>& judge) {
    Random random = seeded(chain);
    const VideoFormat format = untagged_format(pixel_format("gray16le"), {frames[0].width, frames[0].height});
    for (const Target target : test_targets(random)) {
        Executor executor(test_device(), make_plan(format, {read_chain(chain)}, target));
        for (size_t index = 0; index < frames.size(); ++index) {
            const Frame input = test_device()->pool().frame(format);
            const auto word = [](const Frame& frame, int x, int y) {
                return reinterpret_cast<uint16_t*>(frame.planes[0].row(y)) + x;
            };
            static_cast<void>(frames[index].make(
                [&](int x, int y) { return *word(input, x, y) = std::lround(65535 * frames[index].at(x, y)); }));
            std::vector<Finding> findings;
            const Frame output = executor.submit(input).collect(findings);
            Seen seen{reference::Plane{}.make(output.format.size.width, output.format.size.height,
                                              [&](int x, int y) { return *word(output, x, y) / 65535.0; }),
                      Json::object()};
            for (const Finding& finding : findings) {
                seen.found[finding.filter] = finding.result;
            }
            INFO(chain, target.schedule == Schedule::grid ? std::string(" on the grid") : " in strips", ", frame ",
                 index, ": ", seen.found.dump().substr(0, 600));
            judge(index, seen);
        }
    }
}

double distance_from(const Json& point, double x, double y) {
    return std::hypot(point.at("x").get<double>() - x, point.at("y").get<double>() - y);
}

/// From 1 within to 0 without, over about a pixel.
double inside_by(double pixels) {
    return 1 / (1 + std::exp(-2.5 * pixels));
}

TEST_CASE("a moving spot is followed to a tenth of a pixel, even one code above its ground, and never invented") {
    const auto centre = [](size_t frame) {
        return std::pair{40.3 + 61.37 * static_cast<double>(frame), 250.8 - 23.21 * static_cast<double>(frame)};
    };
    std::vector<reference::Plane> frames;
    for (size_t frame = 0; frame < 6; ++frame) {
        const auto [cx, cy] = centre(frame);
        frames.push_back(scene({411, 300}, [&](int x, int y) {
            return (30000 + (frame < 5 && std::hypot(x - cx, y - cy) < 9.5 ? 1 : 0)) / 65535.0;
        }));
    }
    watch("spot=0.457778:draw=true", frames, [&](size_t frame, const Seen& seen) {
        const Json& spot = seen.found["spot"];
        const auto [x, y] = centre(frame);
        if (frame == 5) {
            CHECK(spot.dump() == R"({"found":false,"x":null,"y":null,"pixels":0,"offset_x":null,"offset_y":null})");
            CHECK((seen.picture.values == frames[frame].values));
            return;
        }
        CHECK(distance_from(spot, x, y) < 0.1);
        CHECK(spot["pixels"] == std::ranges::count(frames[frame].values, 30001 / 65535.0));
        CHECK(std::hypot(spot["offset_x"].get<double>() - (x - 205), spot["offset_y"].get<double>() - (y - 149.5)) <
              0.1);
        CHECK(seen.picture.at(static_cast<int>(std::lround(x)), static_cast<int>(y) + 3) > 0.55);
    });
}

TEST_CASE("motion gives the changed share and its box, within its region") {
    const auto with_block = [](int left) {
        return scene({300, 200}, [=](int x, int y) {
            return (x >= left && x < left + 20 && y >= 50 && y < 61) || (y > 190 && x < left) ? 0.8 : 0.3;
        });
    };
    watch(
        "motion=x=7:y=3:height=150:draw=true", {with_block(100), with_block(105), with_block(105)},
        [](size_t frame, const Seen& seen) {
            const Json& motion = seen.found["motion"];
            CHECK(motion["moving"] == (frame == 1));
            CHECK(motion["box"] == (frame == 1 ? Json{{"x", 100}, {"y", 50}, {"width", 25}, {"height", 11}} : Json()));
            CHECK(motion["fraction"].get<double>() * 293 * 150 == doctest::Approx(frame == 1 ? 110 : 0));
            CHECK((std::abs(seen.picture.at(100, 55) - 0.6) < 0.15) == (frame == 1));
        });
}

TEST_CASE("corners are the reference's strongest peaks, in order") {
    Random random = seeded("corners");
    const reference::Plane blocks = scene({40, 30}, [&](int, int) { return between(random, 0, 1000) / 1000.0; });
    const reference::Plane frame =
        scene({391, 290}, [&](int x, int y) { return blocks.at(x / 10, y / 10) + between(random, 0, 20) / 1000.0; });
    const reference::Plane scores = reference::cornerness(frame);
    std::multimap<double, std::pair<int, int>, std::greater<>> peaks;
    static_cast<void>(scores.make([&](int x, int y) {
        const reference::Plane near =
            scores.make(5, 5, [&](int i, int j) { return i == 2 && j == 2 ? 0 : scores.at(x + i - 2, y + j - 2); });
        return scores.at(x, y) > std::ranges::max(near.values) ? peaks.emplace(scores.at(x, y), std::pair{x, y})->first
                                                               : 0;
    }));
    watch("corners=40,corners=2000:0.5", {frame}, [&](size_t, const Seen& seen) {
        REQUIRE(seen.found["corners"]["points"].size() == 40);
        auto peak = peaks.begin();
        for (const Json& point : seen.found["corners"]["points"]) {
            CHECK(distance_from(point, peak->second.first, peak->second.second) == 0);
            CHECK(point["score"].get<double>() / (peak++)->first == doctest::Approx(1).epsilon(1e-3));
        }
        CHECK(seen.found["corners2"]["points"].size() ==
              std::distance(peaks.begin(), peaks.upper_bound(peaks.begin()->first / 2)));
    });
}

TEST_CASE("a noisy elliptical pupil with a glint is found to a pixel") {
    Random random = seeded("pupil");
    std::normal_distribution noise(0.0, 8 / 255.0);
    const auto angle = [](size_t frame) { return 25.0 + 55 * static_cast<double>(frame); };
    std::vector<reference::Plane> frames;
    frames.reserve(3);
    for (size_t frame = 0; frame < 3; ++frame) {
        frames.push_back(scene({320, 240}, [&](int x, int y) {
            const auto at =
                std::complex(x - 171.4, y - 108.7) * std::polar(1.0, -angle(frame) * std::numbers::pi / 180);
            const double pupil = inside_by(27 * (1 - std::hypot(at.real() / 30, at.imag() / 24)));
            return 0.55 - 0.45 * pupil + 0.9 * inside_by(4 - std::hypot(x - 183, y - 101)) + noise(random);
        }));
    }
    watch("radial_symmetry='4 24 26 28 30',starburst", frames, [&](size_t frame, const Seen& seen) {
        CHECK(distance_from(seen.found["radial_symmetry"]["bright"], 183, 101) < 1.5);
        const Json& ellipse = seen.found["starburst"]["ellipse"];
        CHECK(distance_from(ellipse, 171.4, 108.7) < 1);
        CHECK(std::abs(ellipse["a"].get<double>() - 30) < 1);
        CHECK(std::abs(ellipse["b"].get<double>() - 24) < 1);
        CHECK(std::abs(ellipse["angle"].get<double>() - angle(frame)) < 4);
    });
}

TEST_CASE("a shifted stereo pair gives its shift") {
    Random random = seeded("stereo");
    const reference::Plane texture =
        scene({300, 70}, [&](int, int) { return (20000 + between(random, 0, 9)) / 65535.0; });
    const reference::Plane pair =
        scene({400, 70}, [&](int x, int y) { return texture.at(x < 200 ? x : x - 200 + (y < 35 ? 5 : 63), y); });
    watch("disparity", {pair}, [](size_t, const Seen& seen) {
        const reference::Plane wrong = seen.picture.make(120, 70, [&](int x, int y) {
            return std::abs(y - 35) < 5 ? 0 : std::abs(64 * seen.picture.at(x + 70, y) - (y < 35 ? 5 : 63));
        });
        CHECK(std::ranges::max(wrong.values) < 0.01);
    });
}

TEST_CASE("a notch removes a planted pattern") {
    const auto clean = [](int x, int y) { return 0.3 + 0.002 * x + 0.1 * std::sin(0.09 * y); };
    const reference::Plane marred = scene({100, 74}, [&](int x, int y) {
        return clean(x, y) + 0.15 * std::cos(2 * std::numbers::pi * (0.31 * x - 0.22 * y));
    });
    watch("frequency=notch:u=0.31:v=-0.22:low=0.15:order=1", {marred}, [&](size_t, const Seen& seen) {
        // A notch so wide also takes the same share off all that is smooth.
        const double kept = std::pow(1 / (1 + 0.15 * 0.15 / (0.31 * 0.31 + 0.22 * 0.22)), 2);
        const reference::Plane left = seen.picture.make(80, 54, [&](int x, int y) {
            return std::abs(seen.picture.at(x + 10, y + 10) - kept * clean(x + 10, y + 10));
        });
        CHECK(std::ranges::max(left.values) < 0.002);
    });
}

TEST_CASE("a hologram's far field is the frame, with the error that it reports, and less with more iterations") {
    const reference::Plane target = scene({30, 18}, [](int x, int y) {
        return x > 4 && x < 14 && y > 2 && y < 12 ? 0.6 : x > 20 && y > 9 ? 0.2 : 0;
    });
    const double energy = std::accumulate(target.values.begin(), target.values.end(), 0.0);
    const auto error_of = [&](const std::function<double(int, int)>& share) {
        const reference::Plane misses = target.make(
            [&](int x, int y) { return std::pow(std::sqrt(share(x, y)) - std::sqrt(target.at(x, y) / energy), 2); });
        return std::sqrt(std::accumulate(misses.values.begin(), misses.values.end(), 0.0));
    };
    std::map<int, double> errors;
    for (const int iterations : {2, 6, 40}) {
        watch("hologram=" + std::to_string(iterations), {target}, [&](size_t, const Seen& seen) {
            reference::Waves light;
            for (const double phase : seen.picture.values) {
                light.push_back(std::polar(1 / 540.0, 2 * std::numbers::pi * phase));
            }
            light = reference::fourier(light, 30, -1);
            errors[iterations] =
                error_of([&](int x, int y) { return std::norm(light[(y + 9) % 18 * 30 + (x + 15) % 30]); });
            CHECK(std::abs(seen.found["hologram"]["error"].get<double>() - errors[iterations]) < 0.002);
        });
    }
    CHECK(errors[6] < errors[2]);
    CHECK(errors[40] < errors[6]);
    CHECK(errors[40] < 0.33);
    watch("hologram=40:replay", {target}, [&](size_t, const Seen& seen) {
        CHECK(std::abs(error_of([&](int x, int y) { return seen.picture.at(x, y) / energy; }) - errors[40]) < 0.02);
    });
}

TEST_CASE("a Gaussian beam spreads as its formula says") {
    const auto beam = [](double width) {
        return scene({30, 18}, [=](int x, int y) {
            return 4 / (width * width) * std::exp(-2 * (std::pow(x - 15, 2) + std::pow(y - 9, 2)) / (width * width));
        });
    };
    // A waist of 2 pixels of 10 µm, at 500 nm, has a Rayleigh range of 2.513 mm.
    const reference::Plane expected = beam(2 * std::sqrt(1 + 9));
    watch("propagate=0.00754:500e-9:10e-6:3", {beam(2)}, [&](size_t, const Seen& seen) {
        CHECK(std::ranges::max(
                  expected.make([&](int x, int y) { return std::abs(seen.picture.at(x, y) - expected.at(x, y)); })
                      .values) < 0.001);
    });
}

TEST_CASE("flat, black and tiny frames give plain results") {
    const std::string nothing =
        R"({"spot":{"found":false,"x":null,"y":null,"pixels":0,"offset_x":null,"offset_y":null},)"
        R"("motion":{"moving":false,"fraction":0.0,"box":null},"corners":{"points":[]},"radial_symmetry":)"
        R"({"bright":{"x":null,"y":null,"score":0.0},"dark":{"x":null,"y":null,"score":0.0}},"starburst":{"points":[],"ellipse":null}})";
    for (const Size size : {Size{30, 18}, {1, 1}}) {
        const std::vector frames{scene(size, [](int, int) { return 0.05; }), scene(size, [](int, int) { return 0; })};
        watch("spot,motion,corners,radial_symmetry=2,starburst", frames,
              [&](size_t, const Seen& seen) { CHECK(seen.found.dump() == nothing); });
        watch("hologram=2:replay", frames, [](size_t frame, const Seen& seen) {
            CHECK(std::isfinite(seen.found["hologram"]["error"].get<double>()));
            CHECK((std::ranges::max(seen.picture.values) > 0) == (frame == 0));
        });
    }
    watch("propagate=0.5", {scene({30, 18}, [](int, int) { return 0.4; })},
          [](size_t, const Seen& seen) { CHECK(std::abs(std::ranges::min(seen.picture.values) - 0.4) < 1e-3); });
}

TEST_CASE("what would not fit the device is refused with the size that it needs") {
    Plan plan = make_plan(untagged_format(pixel_format("gray"), {8, 8}), {read_chain("blur")}, test_device()->target());
    plan.arena_bytes = size_t{1} << 40U;
    CHECK_THROWS_WITH_AS(Executor(test_device(), plan), doctest::Contains("needs 1048576 MB"), UsageError);
}

}  // namespace
}  // namespace vidweir::testing
