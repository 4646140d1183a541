#include "service/library/frame_converter.hpp"

#include <mutex>

#include "pipeline/compute/checked_device.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/filters/chain_text.hpp"
#include "pipeline/support/names.hpp"
#include "service/library/guest.hpp"

namespace vidweir {
namespace {

constexpr size_t most_pending = 16;

/// Converters share devices, and so their programs. One that works is never closed, since a driver may be gone before
/// we are; one that does not is replaced.
std::shared_ptr<Device> working_device(const std::string& choice) {
    static std::mutex mutex;
    static auto& devices = *new std::map<int, std::shared_ptr<Device>>;
    const std::scoped_lock lock(mutex);
    const SignalsHeldBack held;
    const int index = choose_device(list_devices(), choice).index;
    std::shared_ptr<Device>& device = devices[index];
    if (!device || !works(device)) {
        device = open_checked_device(std::to_string(index));
    }
    return device;
}

/// Overlays find their pictures by name among these.
Chain read_chain_with(const Json& description, const FrameConverter::Pictures& pictures) {
    thread_local const FrameConverter::Pictures* at_hand = nullptr;
    at_hand = &pictures;
    read_bitmaps_with([](const std::string& name) -> std::shared_ptr<const Asset> {
        if (!at_hand->contains(name)) {
            throw UsageError("there is no picture called {}; give it to vidweir_set_picture, then set the filters",
                             shown(name));
        }
        return at_hand->at(name);
    });
    return read_chain(description);
}

}  // namespace

FrameConverter::FrameConverter(ConverterSettings settings, const std::string& filters)
    : settings_(std::move(settings)) {
    install(filters, {});
    is_stale_ = false;
}

void FrameConverter::install(const Json& description, const Pictures& pictures) {
    const Guest guest;
    Chain chain = read_chain_with(description, pictures);
    Recipe recipe = settings_.recipe;
    recipe.chain = chain;
    const auto [width, height] = settings_.output_size;
    recipe.chain.push_back(read_filter({{"type", "scale"},
                                        {"id", "the output's size"},
                                        {"width", width},
                                        {"height", height},
                                        {"method", settings_.scaling}},
                                       "output"));
    const std::shared_ptr<Device> device =
        executor_ && !executor_->has_failed() ? executor_->device() : working_device(settings_.device);
    executor_ = std::make_unique<Executor>(device, make_plan(settings_.input, recipe, device->target()));
    chain_ = std::move(chain);
    is_stale_ = true;
}

Executor& FrameConverter::executor() {
    if (executor_->has_failed()) {
        const Guest guest;
        executor_ = std::make_unique<Executor>(working_device(settings_.device), plan());
    }
    return *executor_;
}

void FrameConverter::finish(PendingFrame frame) {
    findings_.clear();
    const bool was_stale = std::exchange(is_stale_, true);
    frame.collect(findings_);
    is_stale_ = was_stale;
}

void FrameConverter::convert(const Frame& input, const Frame& output) {
    is_stale_ = true;
    finish(executor().submit(input, output));
    is_stale_ = false;
}

void FrameConverter::convert_damage(const Frame& input, const Frame& output, std::span<const Rectangle> damage) {
    if (is_stale_ || executor_->has_failed() || !plan().patchwork) {
        return convert(input, output);
    }
    is_stale_ = true;
    executor_->update(input, output, damage);
    is_stale_ = false;
}

void FrameConverter::submit(const Frame& input, const Frame& output) {
    if (pending_.size() == most_pending) {
        throw UsageError("{} frames are under way, which is the most; collect one first", most_pending);
    }
    pending_.push_back(executor().submit(input, output));
    is_stale_ = false;
}

void FrameConverter::collect() {
    if (pending_.empty()) {
        throw UsageError("no frame is under way; submit one first");
    }
    PendingFrame oldest = std::move(pending_.front());
    pending_.pop_front();
    finish(std::move(oldest));
}

const std::string& FrameConverter::results() {
    Json all = Json::object();
    for (const auto& [filter, result] : findings_) {
        all[filter] = result;
    }
    return results_ = all.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void FrameConverter::set_filters(const std::string& filters) {
    install(filters, pictures_);
}

void FrameConverter::set_value(const std::string& id, const std::string& name, const std::string& value) {
    const auto filter = std::ranges::find(chain_, id, &Filter::id);
    if (filter == chain_.end()) {
        std::vector<std::string> ids;
        std::ranges::transform(chain_, std::back_inserter(ids), &Filter::id);
        throw UsageError("there is no filter called {}; {}", shown(id),
                         ids.empty() ? "the converter has none" : suggest(id, ids));
    }
    Json description = to_json(chain_);
    description[filter - chain_.begin()][name] = value_from_text(*filter->type, name, value);
    install(description, pictures_);
}

void FrameConverter::set_picture(const std::string& name, std::shared_ptr<const Bitmap> picture) {
    Pictures pictures = pictures_;
    const std::shared_ptr<const Asset> before = std::exchange(pictures[name], std::move(picture));
    if (before && std::ranges::contains(chain_, before, &Filter::asset)) {
        install(to_json(chain_), pictures);
    }
    pictures_ = std::move(pictures);
}

}  // namespace vidweir
