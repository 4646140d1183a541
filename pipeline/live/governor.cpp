#include "pipeline/live/governor.hpp"

#include <spdlog/spdlog.h>

namespace vidweir {
namespace {

constexpr double least_share = 0.05;
/// One burst, as when a camera connects, is no overload.
constexpr int reviews_to_believe = 2;
constexpr int reviews_to_forget = 8;

}  // namespace

void Governor::update(Record& record, const Stream& stream) {
    const int64_t overruns = stream.tally().overruns;
    const bool overran =
        std::exchange(record.overruns, overruns) < overruns && stream.condition().state == State::running;
    record.calm = overran || stream.share() < 1 ? 0 : record.calm + 1;
    record.strained = overran ? record.strained + 1 : record.calm > 3 ? 0 : record.strained;
    const bool is_overloaded = (record.strained > reviews_to_believe || stream.share() < 1 || record.is_overloaded) &&
                               record.calm < reviews_to_forget;
    if (std::exchange(record.is_overloaded, is_overloaded) == is_overloaded) {
        return;
    }
    if (is_overloaded) {
        spdlog::warn("{}: overloaded, so frames are dropped{}; use fewer streams, lighter filters or a faster preset",
                     stream.name(), stream.share() < 1 ? " for streams of higher priority" : "");
    } else {
        spdlog::info("{}: keeping up again", stream.name());
    }
}

void Governor::review(const std::vector<std::shared_ptr<Stream>>& streams) {
    const std::scoped_lock lock(mutex_);
    std::map<std::string, Record> records;
    std::map<int, std::vector<Stream*>> by_priority;
    std::optional<int> neediest;
    for (const auto& stream : streams) {
        Record& record = records[stream->name()] = records_[stream->name()];
        const int strained = record.strained;
        update(record, *stream);
        const int priority = stream->priority();
        by_priority[priority].push_back(stream.get());
        if (record.strained > strained && record.strained >= reviews_to_believe) {
            neediest = std::max(priority, neediest.value_or(priority));
        }
    }
    records_ = std::move(records);

    // The lowest that has anything left gives way first, and the highest gets its frames back first.
    std::optional<int> giver;
    std::optional<int> taker;
    for (const auto& [priority, equals] : by_priority) {
        const auto [least, most] = std::ranges::minmax(equals, {}, &Stream::share);
        giver = !giver && priority < neediest && most->share() > least_share ? priority : giver;
        taker = least->share() < 1 ? priority : taker;
    }
    calm_reviews_ = taker < neediest ? 0 : calm_reviews_ + 1;
    if (giver) {
        for (Stream* stream : by_priority[*giver]) {
            stream->set_share(std::max(least_share, stream->share() * 0.6));
        }
    } else if (taker && calm_reviews_ > 3) {
        for (Stream* stream : by_priority[*taker]) {
            stream->set_share(std::min(1.0, stream->share() + 0.01 * (calm_reviews_ - 3)));
        }
    }
}

bool Governor::is_overloaded(const Stream& stream) const {
    const std::scoped_lock lock(mutex_);
    return records_.contains(stream.name()) && records_.at(stream.name()).is_overloaded;
}

}  // namespace vidweir
