#include "service/control/fleet.hpp"

#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

/// All at once, since each may wait a second for a network peer.
void finish_all(std::vector<std::shared_ptr<Stream>> streams) {
    std::vector<std::jthread> finishers;
    finishers.reserve(streams.size());
    for (std::shared_ptr<Stream>& stream : streams) {
        finishers.emplace_back(retire<Stream>, std::move(stream));
    }
}

void check_fixed_parts(const Configuration& before, const Configuration& next) {
    const auto listen = [](const Configuration& it) { return it.http ? it.http->listen : ""; };
    for (const auto& [key, differs] : {std::pair{"device", next.device != before.device},
                                       {"control.socket", next.socket != before.socket},
                                       {"http.listen", listen(next) != listen(before)}}) {
        if (differs) {
            throw UsageError("{}: this cannot change while vidweir runs; restart it", key);
        }
    }
}

}  // namespace

const Stream& Fleet::View::stream(const std::string& name) const {
    static_cast<void>(configuration->stream(name));
    return **std::ranges::find(streams, name, &Stream::name);
}

Fleet::Fleet(std::function<std::shared_ptr<Device>()> open_device, Stream::Listener listener)
    : keeper_(std::move(open_device)), listener_(std::move(listener)) {}

Fleet::~Fleet() {
    finish_all(std::move(current_.streams));
}

Fleet::View Fleet::view() const {
    const std::scoped_lock lock(mutex_);
    return current_;
}

std::shared_ptr<const Configuration> Fleet::configuration() const {
    const std::scoped_lock lock(mutex_);
    return current_.configuration;
}

std::map<std::string, int64_t> Fleet::apply(Configuration next) {
    View before = view();
    if (before.configuration) {
        check_fixed_parts(*before.configuration, next);
    }
    View after{std::make_shared<const Configuration>(std::move(next)), {}};
    keeper_.share_among(after.configuration->streams.size());
    std::vector<std::pair<Stream*, Stream::Change>> changes;
    for (const auto& [name, settings] : after.configuration->streams) {
        const auto old = std::ranges::find(before.streams, name, &Stream::name);
        const bool is_new = old == before.streams.end();
        Stream& stream = *after.streams.emplace_back(
            is_new ? std::make_shared<Stream>(name, keeper_, listener_, after.configuration->http.has_value()) : *old);
        if (is_new || before.configuration->stream(name) != settings) {
            changes.emplace_back(&stream, stream.prepare(settings));
        }
    }

    std::erase_if(before.streams, [&](const auto& stream) { return std::ranges::contains(after.streams, stream); });
    std::map<std::string, int64_t> pictures;
    for (auto& [stream, change] : changes) {
        pictures[stream->name()] = stream->commit(std::move(change));
    }
    {
        const std::scoped_lock lock(mutex_);
        current_ = std::move(after);
    }
    finish_all(std::move(before.streams));
    return pictures;
}

}  // namespace vidweir
