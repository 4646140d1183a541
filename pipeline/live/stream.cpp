#include "pipeline/live/stream.hpp"

#include "pipeline/stream/converter.hpp"
#include "pipeline/support/arithmetic.hpp"

namespace vidweir {

Stream::Stream(std::string name, DeviceKeeper& keeper, Listener listener, bool is_watchable)
    : name_(std::move(name)), keeper_(keeper), listener_(std::move(listener)), is_watchable_(is_watchable) {}

Stream::~Stream() {
    stop();
    worker_.reset();
    if (wiring_) {
        wiring_->routes.clear();
        for (const Wiring::Output& output : wiring_->outputs) {
            output.sink->stop();
        }
    }
}

void Stream::stop() {
    stopping_ = true;
    mailbox_.wake();
    if (const std::scoped_lock lock(mutex_); camera_) {
        camera_->stop();
    }
}

void Stream::admit(const std::shared_ptr<Viewer>& viewer) {
    audiences_.at(static_cast<size_t>(viewer->kind())).admit(viewer);
    mailbox_.wake();
}

std::shared_ptr<Wiring> Stream::current_wiring() const {
    const std::scoped_lock lock(mutex_);
    return wiring_;
}

std::shared_ptr<Wiring> Stream::rewire(const StreamSettings& settings, const std::optional<Feed>& feed,
                                       const Wiring* before, bool may_refuse) {
    return make_wiring({name_, settings, feed, before, may_refuse, is_watchable_ ? audiences_ : std::span<Audience>{},
                        keeper_.threads()},
                       keeper_.device(), tally_);
}

std::shared_ptr<Wiring> Stream::remake_wiring(const std::optional<Feed>& feed) {
    const std::scoped_lock rewiring(rewiring_);
    const std::shared_ptr<Wiring> before = wiring_;
    const std::shared_ptr<Wiring> wiring = rewire(before->settings, feed, before.get(), false);
    const std::scoped_lock lock(mutex_);
    return wiring_ = wiring;
}

Stream::Change Stream::prepare(const StreamSettings& settings) {
    const std::shared_ptr<Wiring> before = current_wiring();
    // Another camera may have another size, which the chain is then not to be judged by.
    const bool may_refuse = !before || !before->feed || before->settings.camera == settings.camera;
    return {rewire(settings, before ? before->feed : std::nullopt, before.get(), may_refuse), before};
}

void Stream::retire_camera() {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Camera> camera = std::move(camera_);
    lock.unlock();
    retire(std::move(camera));
    while (!mailbox_.is_idle() && !stopping_) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    has_new_camera_ = true;
}

int64_t Stream::commit(Change change) {
    const CameraSettings camera = change.wiring->settings.camera;
    // No frame of the old camera may pass through filters that are meant for the new one.
    if (worker_ && current_wiring()->settings.camera != camera) {
        retire_camera();
    }
    std::unique_lock rewiring(rewiring_);
    if (change.made_after.lock() != wiring_) {
        // The camera changed its format meanwhile.
        change.wiring = rewire(change.wiring->settings, wiring_->feed, wiring_.get(), false);
    }
    std::unique_lock lock(mutex_);
    std::shared_ptr<Wiring> before = std::exchange(wiring_, std::move(change.wiring));
    forwarder_.set_receivers(wiring_->copies);
    const int64_t picture = pictures_;
    if (!camera_) {
        camera_ = std::make_shared<Camera>(
            camera,
            [this] {
                FrameMemory memory = memory_for_input(*keeper_.device());
                memory.threads = keeper_.threads();
                return memory;
            },
            mailbox_, forwarder_, tally_);
    }
    lock.unlock();
    rewiring.unlock();
    if (!worker_) {
        started_ = Clock::now();
        worker_.emplace("filter", [this] { run(); });
    }
    mailbox_.wake();
    retire(std::move(before));
    return picture;
}

Condition Stream::condition() const {
    const std::scoped_lock lock(mutex_);
    return condition_;
}

int64_t Stream::next_picture() const {
    const std::scoped_lock lock(mutex_);
    return pictures_;
}

Stream::Status Stream::status() const {
    const std::scoped_lock lock(mutex_);
    Status status{wiring_->settings.priority, wiring_->feed ? std::optional(wiring_->feed->format) : std::nullopt, {}};
    if (wiring_->feed) {
        status.decoder = wiring_->feed->source->decoder;
    }
    if (wiring_->executor) {
        status.picture = wiring_->executor->plan().output;
        status.stations = wiring_->executor->plan().stations;
    }
    for (const Wiring::Output& output : wiring_->outputs) {
        OutputStatus own{output.settings.sink.id, output.sink->status(), output.format, {}};
        std::string fault = output.fault;
        for (int index = 0; index < count_of(wiring_->routes); ++index) {
            if (const Wiring::Route& route = wiring_->routes[index]; std::ranges::contains(route.sinks, output.sink)) {
                own.encoder = index;
                fault = route.branch->fault();
            }
        }
        if (!fault.empty()) {
            own.sink.state = "failed";
            own.sink.reason = fault;
        }
        status.outputs.push_back(std::move(own));
    }
    return status;
}

}  // namespace vidweir
