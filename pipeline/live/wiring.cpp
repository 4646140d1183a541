#include "pipeline/live/wiring.hpp"

#include <spdlog/spdlog.h>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/live/camera.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/stream/converter.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

class Builder {
public:
    Builder(const WiringRequest& request, const std::shared_ptr<Device>& device, Tally& tally)
        : request_(request), device_(device), tally_(tally), wiring_(std::make_shared<Wiring>()) {
        wiring_->settings = request.settings;
        wiring_->feed = request.feed;
        wiring_->device = device;
        wiring_->plays_a_file =
            is_local(request.settings.camera.input) && !is_inherited(request.settings.camera.input.url);
        // A new camera's size is not known yet.
        const bool is_same_camera =
            request.before != nullptr && request.before->settings.camera == request.settings.camera;
        knows_camera_ = request.feed && is_same_camera;
        wiring_->settings.filters = anchored(
            request.settings.filters, knows_camera_ ? std::optional(request.feed->format.upright_size()) : std::nullopt,
            is_same_camera ? request.before->settings.filters : Chain{});
    }

    std::shared_ptr<Wiring> build() {
        const std::string path = "streams." + request_.stream;
        const bool filters_changed =
            request_.before == nullptr || request_.before->settings.filters != wiring_->settings.filters;
        wiring_->fault = attempt(path + ".filters", filters_changed, [&] { plan_stream(); });
        for (LiveOutputSettings& settings : wiring_->settings.outputs) {
            const std::string place = fmt::format("{}.outputs[{}]", path, wiring_->outputs.size());
            const Wiring::Output* before = output_before(settings.sink);
            settings.filters = anchored(
                settings.filters, knows_camera_ && wiring_->executor ? std::optional(filtered_.size) : std::nullopt,
                before != nullptr ? before->settings.filters : Chain{});
            Wiring::Output& output = wiring_->outputs.emplace_back(
                before != nullptr ? *before : Wiring::Output{settings, at_place(place, [&] {
                                                                 return std::make_shared<Sink>(request_.stream,
                                                                                               settings.sink, tally_);
                                                             })});
            output.settings = settings;
            if (output.sink->encoding().copies()) {
                wiring_->copies.push_back(output.sink);
                continue;
            }
            const bool was_sound = before == nullptr || before->fault.empty() || before->settings != settings;
            output.fault = attempt(place, was_sound, [&] { route(output); });
            if (!output.fault.empty() && was_sound) {
                spdlog::error("{}", output.fault);
            }
        }
        for (size_t index = 0; index < request_.audiences.size(); ++index) {
            const std::string fault =
                attempt(path, false, [&] { route(request_.audiences[index], view_kinds.at(index)); });
            if (!fault.empty() && request_.before == nullptr) {
                spdlog::error("{}", fault);
            }
        }
        note_moves();
        return wiring_;
    }

private:
    /// Returns why `action` failed, where that is not to be thrown.
    std::string attempt(const std::string& place, bool is_new, const std::function<void()>& action) const {
        try {
            at_place(place, action);
            return {};
        } catch (const Error& failure) {
            if (request_.may_refuse && is_new) {
                throw;
            }
            wiring_->awaits_device = wiring_->awaits_device || dynamic_cast<const DeviceError*>(&failure) != nullptr;
            return failure.what();
        }
    }

    [[nodiscard]] const Wiring::Output* output_before(const SinkSettings& settings) const {
        if (request_.before == nullptr) {
            return nullptr;
        }
        const auto found = std::ranges::find_if(request_.before->outputs,
                                                [&](const auto& it) { return it.settings.sink == settings; });
        return found == request_.before->outputs.end() ? nullptr : &*found;
    }

    /// The first launch of a program loads it, which must not hold up a frame.
    [[nodiscard]] std::unique_ptr<Executor> warm(Plan plan) const {
        auto executor = std::make_unique<Executor>(device_, std::move(plan));
        if (!executor->plan().launches.empty()) {
            executor->submit(device_->pool().frame(executor->plan().input)).collect();
            executor->forget();
        }
        return executor;
    }

    /// The most common camera, unless the chain cannot take it.
    [[nodiscard]] VideoFormat guess_through(const VideoFormat& input, const Recipe& recipe) const {
        try {
            return make_plan(input, recipe, device_->target()).output;
        } catch (const UsageError&) {
            Recipe plain = recipe;
            plain.chain.clear();
            return make_plan(input, plain, device_->target()).output;
        }
    }

    void plan_stream() {
        const Recipe recipe{
            .chain = wiring_->settings.filters,
            .pixels = source().planar_pixels,
            .measures_apart = std::ranges::all_of(wiring_->settings.outputs, &LiveOutputSettings::copies)};
        filtered_ = untagged_format(pixel_format("yuv420p"), {1280, 720});
        if (!request_.feed) {
            // A user's snippet that does not compile is refused now, and not when the camera comes.
            for (const Filter& filter : recipe.chain) {
                if (filter.enabled && has_open_parameters(*filter.type)) {
                    const Executor trial(device_, make_plan(filtered_, {{filter}}, device_->target()));
                }
            }
            filtered_ = guess_through(filtered_, recipe);
            return;
        }
        wiring_->executor = warm(make_plan(request_.feed->format, recipe, device_->target()));
        filtered_ = wiring_->executor->plan().output;
    }

    /// Whether pictures in `kept` lose nothing against those in `natural`.
    static bool does_as_well(const VideoFormat& kept, const VideoFormat& natural) {
        const auto shape = [](const VideoFormat& it) {
            return it.pixel_aspect.numerator == 0 ? Ratio{1, 1} : it.pixel_aspect;
        };
        return kept.size == natural.size && shape(kept) == shape(natural) &&
               kept.pixels->depth == natural.pixels->depth && kept.pixels->subsampling == natural.pixels->subsampling &&
               kept.pixels->family == natural.pixels->family && kept.transfer == natural.transfer;
    }

    void choose_format(Wiring::Output& output, const VideoFormat& natural, const std::string& identity) const {
        const bool is_real = wiring_->executor != nullptr;
        const bool chain_resized = output.is_settled && request_.before->feed->format == request_.feed->format &&
                                   natural.size != output.natural_size;
        if (!output.is_settled || (chain_resized && output.sink->follows_size())) {
            output.format = natural;
            output.chosen_for = filtered_.pixels;
            // Joining a running encoder spares a second one, and spares those who watch "no signal" a reconnection.
            for (const Wiring::Route& old : routes_before()) {
                const bool reopens_anyway = !old.executor && !source().audio.empty();
                if (old.identity == identity && does_as_well(old.format, natural) && !reopens_anyway) {
                    output.format = old.format;
                    output.chosen_for = old.chosen_for;
                }
            }
        }
        output.natural_size = natural.size;
        output.is_settled = is_real;
    }

    void route(Wiring::Output& output) {
        const bool is_real = wiring_->executor != nullptr;
        const Encoding& encoding = output.sink->encoding();
        const Recipe recipe = encoding.suit({output.settings.filters}, filtered_);
        const std::string coding = fmt::format("{} {}", encoding.encoder_identity(), output.settings.fps.value_or(0));
        std::string identity = coding + to_json(output.settings.filters).dump();
        for (const Filter& filter : output.settings.filters) {
            identity += fmt::format(" {}", fmt::ptr(filter.asset.get()));
        }
        if (is_real) {
            choose_format(output, make_plan(filtered_, recipe, device_->target()).output, identity);
        } else if (!output.is_settled && output.sink->waits_for_camera()) {
            // It has nothing to write yet, but a mistake in its options should be refused now.
            const VideoEncoder trial(encoding, source(), *filtered_.pixels, guess_through(filtered_, recipe));
            return;
        } else if (!output.format) {
            choose_format(output, guess_through(filtered_, recipe), identity);
        }

        auto same = std::ranges::find_if(
            wiring_->routes, [&](const auto& it) { return it.identity == identity && it.format == output.format; });
        if (same == wiring_->routes.end()) {
            Wiring::Route route{identity, coding, output.format.value(), output.chosen_for, {}};
            attach_executor(route, recipe);
            attach_branch(route, output);
            same = wiring_->routes.insert(same, std::move(route));
        }
        same->sinks.push_back(output.sink);
    }

    /// All but the encoder is made ready now, so that a viewer never waits for a compilation.
    void route(Audience& audience, ViewKind kind) {
        const Encoding& encoding = encoding_for(kind);
        const Recipe recipe = encoding.suit({.transfer = Transfer::sdr}, filtered_);
        const std::string name(name_of(kind));
        Wiring::Route route{
            name, name, make_plan(filtered_, recipe, device_->target()).output, filtered_.pixels, {}, {}, &audience};
        attach_executor(route, recipe);
        if (const Wiring::Route* old = twin_before(route); old != nullptr && old->chosen_for == route.chosen_for) {
            route.branch = old->branch;
            route.no_signal = old->no_signal;
        } else {
            route.branch = std::make_shared<Branch>(encoding, source(), *filtered_.pixels, route.format, std::nullopt,
                                                    request_.threads, tally_);
        }
        wiring_->routes.push_back(std::move(route));
    }

    [[nodiscard]] const Wiring::Route* twin_before(const Wiring::Route& route) const {
        const auto twin = std::ranges::find_if(routes_before(), [&](const Wiring::Route& old) {
            return old.identity == route.identity && old.format == route.format && old.executor;
        });
        return twin == routes_before().end() ? nullptr : &*twin;
    }

    void attach_executor(Wiring::Route& route, const Recipe& recipe) const {
        if (const Wiring::Route* old = twin_before(route); old != nullptr && wiring_->executor &&
                                                           old->executor->plan().input == filtered_ &&
                                                           old->executor->device() == device_) {
            route.executor = old->executor;
        } else if (wiring_->executor) {
            route.executor = warm(make_plan(filtered_, pinned_to(recipe, route.format), device_->target()));
        }
    }

    void attach_branch(Wiring::Route& route, const Wiring::Output& output) const {
        for (const Wiring::Route& old : routes_before()) {
            const bool is_free = !std::ranges::contains(wiring_->routes, old.branch, &Wiring::Route::branch);
            const bool is_its_own =
                old.identity == route.identity || (old.coding == route.coding && old.sinks == Receivers{output.sink});
            if (is_free && is_its_own && old.format == route.format) {
                route.branch = old.branch;
                route.no_signal = old.no_signal;
                return;
            }
        }
        route.branch = std::make_shared<Branch>(output.sink->encoding(), source(), *output.chosen_for, route.format,
                                                output.settings.fps, request_.threads, tally_);
        route.branch->open();
    }

    void note_moves() {
        for (const Wiring::Route& old : routes_before()) {
            const auto has_taken_a_sink = [&](const Wiring::Route& route) {
                return route.branch != old.branch &&
                       std::ranges::find_first_of(route.sinks, old.sinks) != route.sinks.end();
            };
            if (std::ranges::any_of(wiring_->routes, has_taken_a_sink)) {
                wiring_->backlogs.push_back(old.branch->backlog());
            }
        }
    }

    [[nodiscard]] std::span<const Wiring::Route> routes_before() const {
        return request_.before != nullptr ? std::span(request_.before->routes) : std::span<const Wiring::Route>{};
    }

    [[nodiscard]] const Source& source() const { return *(request_.feed ? request_.feed->source : unknown_source()); }

    const WiringRequest& request_;
    const std::shared_ptr<Device>& device_;
    Tally& tally_;
    std::shared_ptr<Wiring> wiring_;
    VideoFormat filtered_;
    bool knows_camera_ = false;
};

}  // namespace

std::shared_ptr<Wiring> make_wiring(const WiringRequest& request, const std::shared_ptr<Device>& device, Tally& tally) {
    return Builder(request, device, tally).build();
}

const std::shared_ptr<const Source>& unknown_source() {
    static const auto source = std::make_shared<const Source>(Source{untagged_video_track({30, 1})});
    return source;
}

}  // namespace vidweir
