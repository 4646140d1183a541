#include "tests/support/harness.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "pipeline/compute/checked_device.hpp"
#include "pipeline/filters/chain.hpp"
#include "tests/reference/conversion.hpp"
#include "tests/reference/filters.hpp"

namespace vidweir::testing {
namespace {

using Planes = std::vector<reference::Plane>;

reference::Format reference_format(const VideoFormat& format) {
    return {format.pixels->name, std::string(name_of(format.matrix)), format.range == Range::full,
            format.siting.x / 2.0, format.siting.y / 2.0};
}

bool is_interpreted() {
    return test_device()->description().platform == "Oclgrind";
}

/// The frames that go before the one that is judged: enough to have used each of a real device's queues.
int earlier_frames() {
    return is_interpreted() ? 1 : 3;
}

Planes expected_codes(const Trial& trial, const Planes& earlier, const Planes& input, const VideoFormat& output) {
    const auto filtered = [&](const Planes& codes, const reference::Image& before) {
        reference::Image image = reference::decode(codes, reference_format(trial.input));
        image.memory = before.memory;
        for (const Filter& filter : trial.recipe.chain) {
            if (filter.enabled) {
                reference::filters().at(filter.type->name)(image, to_json(filter));
            }
        }
        return image;
    };
    reference::Image image = filtered(input, {});
    if (!image.memory.empty()) {
        image.memory.clear();
        for (int frame = 0; frame <= earlier_frames(); ++frame) {
            image = filtered(frame < earlier_frames() ? earlier : input, image);
        }
    }
    return reference::encode(image, reference_format(trial.input), reference_format(output),
                             trial.recipe.upsampling == ChromaUpsampling::nearest);
}

/// One code at 8 bits and two at 10. Deeper formats are held to much less than their share of that.
double allowed_error(const PixelFormat& pixels, double tolerance, double expected) {
    if (pixels.is_float()) {
        return tolerance * 2e-3 * std::max(1.0, std::abs(expected));
    }
    return tolerance * (pixels.depth == 16 ? 32 : pixels.depth == 10 ? 2 : 1);
}

/// The first sample that is wrong, in words, or nothing.
std::string first_fault(const Planes& actual, const Planes& expected, const PixelFormat& pixels, double tolerance) {
    for (size_t index = 0; index < expected.size(); ++index) {
        const reference::Plane& want = expected[index];
        const reference::Plane& got = actual.at(index);
        if (got.width != want.width || got.height != want.height) {
            return fmt::format("component {} is {}x{}, not {}x{}", index, got.width, got.height, want.width,
                               want.height);
        }
        for (size_t at = 0; at < want.values.size(); ++at) {
            const double error = std::abs(got.values[at] - want.values[at]);
            if (!std::isnan(want.values[at]) && !(error <= allowed_error(pixels, tolerance, want.values[at]))) {
                return fmt::format("component {} at {},{} is {}, not {}", index, at % want.width, at / want.width,
                                   got.values[at], want.values[at]);
            }
        }
    }
    return {};
}

/// `measured`, but undecided wherever the reference is.
Planes where_decided(Planes measured, const Planes& expected) {
    for (size_t index = 0; index < measured.size(); ++index) {
        std::ranges::transform(measured[index].values, expected[index].values, measured[index].values.begin(),
                               [](double value, double wanted) { return std::isnan(wanted) ? wanted : value; });
    }
    return measured;
}

/// Small changes, one after another, must give the very bytes that whole frames give.
void check_patches(Executor& executor, const Frame& input, const Frame& other, const Frame& output, Random& random) {
    const Frame changed = FramePool().copy(input);
    for (int round = 0; round < (is_interpreted() ? 1 : 4); ++round) {
        const std::array changes{splice_in(other, changed, 6, random)};
        executor.update(changed, output, changes);
        CHECK(same_picture(output, executor.submit(changed).collect()));
    }
}

Planes run(const Plan& plan, const GuardedFrame& earlier, const GuardedFrame& input, Random& random) {
    Executor executor(test_device(), plan);
    for (int round = 0; round < earlier_frames(); ++round) {
        executor.submit(earlier.frame()).collect();
    }
    const GuardedFrame output(plan.output, random);
    executor.submit(input.frame(), output.frame()).collect();
    Planes result = output.read();
    if (plan.patchwork) {
        check_patches(executor, input.frame(), earlier.frame(), output.frame(), random);
    }
    CHECK(output.guards_are_intact());
    return result;
}

}  // namespace

const std::shared_ptr<Device>& test_device() {
    // It is never closed, since a driver may be gone before it.
    static const auto& device = *new std::shared_ptr<Device>([] {
        const char* choice = std::getenv("VIDWEIR_TEST_DEVICE");
        return open_checked_device(choice != nullptr ? choice : "auto");
    }());
    return device;
}

std::vector<const PixelFormat*> testable_formats() {
    static const std::vector<const PixelFormat*> formats = [] {
        std::vector<const PixelFormat*> known;
        for (const PixelFormat& format : pixel_formats()) {
            if (av_get_pix_fmt(format.name.c_str()) != AV_PIX_FMT_NONE) {
                known.push_back(&format);
            } else {
                MESSAGE("skipped: this FFmpeg does not know ", format.name);
            }
        }
        return known;
    }();
    return formats;
}

std::vector<Target> test_targets(Random& random) {
    const Target strips{Schedule::strips, between(random, 1, 16)};
    if (test_device()->works_in_place() && between(random, 0, 7) > 0) {
        return {strips};
    }
    return test_device()->works_in_place() || is_interpreted() ? std::vector{Target{}, strips} : std::vector{Target{}};
}

VideoFormat random_format(const PixelFormat& pixels, Size size, Random& random) {
    VideoFormat format = untagged_format(pixels, size);
    format.matrix = std::array{Matrix::bt601, Matrix::bt709, Matrix::bt2020}.at(between(random, 0, 2));
    format.siting = std::array{sited_left, sited_centre, Siting{0, 0}}.at(between(random, 0, 2));
    if (pixels.family != Family::rgb && !pixels.is_jpeg() && !pixels.is_float()) {
        format.range = between(random, 0, 1) == 0 ? Range::limited : Range::full;
    }
    return format;
}

void check_against_reference(const Trial& trial, Random& random) {
    GuardedFrame input(trial.input, random);
    input.fill(random);
    const Planes before = input.read();
    // It leaves its values in the working memory, where only a filter that remembers may use them.
    GuardedFrame earlier(trial.input, random);
    earlier.fill(random);
    Recipe recipe = trial.recipe;
    recipe.converts_patches = true;
    Planes expected;
    for (Target target : test_targets(random)) {
        const Plan plan = make_plan(trial.input, recipe, target);
        INFO(describe(plan.input), " to ", describe(plan.output), " through ", to_json(trial.recipe.chain).dump(),
             target.schedule == Schedule::grid ? std::string(" on the grid")
                                               : fmt::format(" in strips for {}", target.workers));
        if (expected.empty()) {
            expected = expected_codes(trial, earlier.read(), before, plan.output);
        }
        const Planes fused = run(plan, earlier, input, random);
        CHECK(first_fault(fused, expected, *plan.output.pixels, trial.tolerance) == "");
        if (const Plan lean = make_plan(trial.input, trial.recipe, target); lean.touched != plan.touched) {
            CHECK(first_fault(run(lean, earlier, input, random), expected, *plan.output.pixels, trial.tolerance) == "");
        }
        if (trial.also_unfused) {
            target.fused = false;
            const Planes unfused = run(make_plan(trial.input, trial.recipe, target), earlier, input, random);
            CHECK(first_fault(unfused, where_decided(fused, expected), *plan.output.pixels, 1) == "");
        }
    }
    CHECK(input.guards_are_intact());
    CHECK(first_fault(input.read(), before, *trial.input.pixels, 0) == "");
}

}  // namespace vidweir::testing
