#include "service/control/switchboard.hpp"

#include <boost/asio/post.hpp>

namespace vidweir {
namespace {

constexpr size_t most_unsent_bytes = size_t{256} << 10U;

}  // namespace

void Switchboard::answer(std::string_view message, Caller caller, Reply reply) {
    RpcMessage request(message);
    if (!request.has_change()) {
        std::string text = request.answer(controlled_, caller);
        return reply(std::move(text), caller);
    }
    queue([this, request = std::move(request), caller, reply = std::move(reply)]() mutable {
        const std::string text = request.answer(controlled_, caller);
        boost::asio::post(context_, [text, caller, reply = std::move(reply)] { reply(text, caller); });
    });
}

void Switchboard::enrol(const std::shared_ptr<Conversation>& conversation) {
    conversations_.remove_if([](const auto& known) { return known.expired(); });
    conversations_.push_back(conversation);
}

void Switchboard::publish(Json event) {
    boost::asio::post(context_, [this, event = std::move(event)] {
        for (const auto& known : conversations_) {
            if (const auto conversation = known.lock()) {
                conversation->notify(event);
            }
        }
    });
}

void Switchboard::queue(std::function<void()> change) {
    boost::asio::post(changes_, std::move(change));
}

void Switchboard::close() {
    changes_.stop();
    changes_.join();
}

void Conversation::begin() {
    switchboard_.enrol(shared_from_this());
    read_on();
}

void Conversation::notify(Json event) {
    if (!caller_.subscription || (!caller_.subscription->empty() && event["stream"] != *caller_.subscription)) {
        return;
    }
    if (unsent_bytes_ > most_unsent_bytes) {
        ++events_lost_;
        return;
    }
    if (events_lost_ > 0) {
        event["events_lost"] = std::exchange(events_lost_, 0);
    }
    send(event_line(event));
}

void Conversation::heard(std::string_view message) {
    switchboard_.answer(message, caller_, [self = shared_from_this()](std::string text, Caller caller) {
        self->caller_ = std::move(caller);
        self->send(std::move(text));
        self->read_on();
    });
}

void Conversation::read_on() {
    // One that does not read its replies is not read from, so it costs no more than a buffer.
    is_paused_ = unsent_bytes_ > most_unsent_bytes;
    if (!is_paused_) {
        start_reading();
    }
}

void Conversation::send(std::string text) {
    if (text.empty()) {
        return;
    }
    unsent_bytes_ += text.size();
    unsent_.push_back(std::move(text));
    if (unsent_.size() == 1) {
        start_writing(unsent_.front());
    }
}

void Conversation::written() {
    unsent_bytes_ -= unsent_.front().size();
    unsent_.pop_front();
    if (!unsent_.empty()) {
        start_writing(unsent_.front());
    }
    if (is_paused_) {
        read_on();
    }
}

}  // namespace vidweir
