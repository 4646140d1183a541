#include <malloc.h>
#include <spdlog/spdlog.h>

#include <climits>

#include "pipeline/compute/checked_device.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/stream/timing.hpp"
#include "pipeline/support/error.hpp"
#include "service/commands.hpp"
#include "service/progress_bar.hpp"
#include "service/results_file.hpp"
#include "service/signals.hpp"

namespace vidweir::commands {
namespace {

Recipe recipe_of(const Job& job) {
    Recipe recipe = job.recipe;
    recipe.chain = read_chain(job.filters);
    return recipe;
}

/// FFmpeg allocates each packet anew. Left alone, malloc gives large ones back to the system, and fresh pages for a raw
/// frame cost more than filtering it.
void keep_freed_memory() {
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

/// The start of a job that has no output: its first frames, and the plan that `convert` would follow.
struct Trial {
    Recipe recipe;
    Encoding encoding;
    std::shared_ptr<Device> device;
    Source source;
    std::vector<Frame> frames;
    Plan plan;

    static OutputSettings without_file(OutputSettings settings) {
        settings.format = settings.format.empty() ? "rawvideo" : settings.format;
        return settings;
    }

    Trial(const Job& job, int frame_count)
        : recipe(recipe_of(job)), encoding(without_file(job.output)), device(open_checked_device(job.device)) {
        InputSettings settings = job.input;
        settings.frames = frame_count;
        Input input(settings, memory_for_input(*device), [] { return false; });
        while (const std::optional<Decoded> next = input.read()) {
            if (next->frame && (frames.empty() || next->frame->format == frames[0].format)) {
                frames.push_back(*next->frame);
            }
        }
        source = input.source();
        plan = make_plan(frames[0].format, encoding.suit(recipe, frames[0].format), device->target());
    }
};

}  // namespace

void convert(const Job& job) {
    keep_freed_memory();
    catch_stop_signals();
    Conversion conversion(job.input, recipe_of(job), job.output);
    ResultsFile results(job);
    const std::shared_ptr<Device> device = open_checked_device(job.device);
    ProgressBar bar;
    std::string formats;
    const auto started = [&](const Plan& plan) {
        catch_stop_signals();
        formats = fmt::format("{} to {}", describe(plan.input), describe(plan.output));
    };
    catch_stop_signals();
    const int64_t frames = conversion.run(device, {started, [&](const Progress& it) { bar.show(it); }, stop_was_asked,
                                                   [&](const Json& it) { results.add(it); }});
    results.finish();
    bar.clear();
    spdlog::info("{} frame{} of {} in {:.2f} s on {}", frames, frames == 1 ? "" : "s", formats, bar.seconds(),
                 describe(*device));
}

void explain(const Job& job, bool with_source) {
    const Trial trial(job, 1);
    const Plan& plan = trial.plan;
    // With the source, the rest is a comment, so that the whole can be given to a compiler.
    const auto say = [&](const std::string& line) { fmt::print("{}{}\n", with_source ? "// " : "", line); };
    say(fmt::format("device: {}, {} schedule", describe(*trial.device),
                    plan.schedule == Schedule::strips ? "strips" : "grid"));
    say("input:  " + describe(plan.input) +
        (trial.source.rare_format.empty() ? "" : ", made from " + trial.source.rare_format + " by libswscale"));
    for (const Filter& filter : trial.recipe.chain) {
        say("filter: " + to_text(filter) + (filter.enabled ? "" : " (bypassed)"));
    }
    say("output: " + describe(plan.output));
    say(fmt::format("passes: {}, kernel launches a frame: {}", plan.passes.size(), plan.launches.size()));
    for (size_t pass = 0; pass < plan.passes.size(); ++pass) {
        say(fmt::format("pass {}", pass + 1));
        for (const std::string& stage : plan.passes[pass]) {
            say("  " + stage);
        }
    }
    for (int plane = 0; plane < max_planes; ++plane) {
        if (const auto source = plan.unchanged.at(plane)) {
            say(fmt::format("plane {} is in the input's plane {}, untouched", plane, source->plane));
        } else if (!plan.constant.at(plane).empty()) {
            say(fmt::format("plane {} is constant", plane));
        }
    }
    if (with_source) {
        fmt::print("\n{}", plan.source);
    }
}

void bench(const Job& job, bool as_json) {
    constexpr int cycled = 8;
    const Trial trial(job, cycled);
    Executor executor(trial.device, trial.plan);
    cycle_frames(executor, trial.frames, cycled);
    const int64_t count = job.input.frames.value_or(400);
    const Timing timing = time_per_frame(count, [&] { cycle_frames(executor, trial.frames, count); });
    if (as_json) {
        const Json result{{"ms_per_frame", timing.wall_ms},
                          {"cpu_ms_per_frame", timing.cpu_ms},
                          {"frames", count},
                          {"device", trial.device->description().name},
                          {"input", describe(trial.plan.input)},
                          {"output", describe(trial.plan.output)}};
        fmt::print("{}\n", result.dump());
    } else {
        fmt::print("{} to {} on {}\n{:.3f} ms a frame ({:.0f} a second), {:.3f} ms of CPU time, over {} frames\n",
                   describe(trial.plan.input), describe(trial.plan.output), describe(*trial.device), timing.wall_ms,
                   1000 / timing.wall_ms, timing.cpu_ms, count);
    }
}

}  // namespace vidweir::commands
