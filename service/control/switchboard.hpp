#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <deque>
#include <list>

#include "service/control/rpc.hpp"

namespace vidweir {

class Conversation;

/// Takes requests to the control methods, and events to subscribers, whatever carries them.
class Switchboard {
public:
    /// `controlled` is not looked at before the context runs.
    Switchboard(boost::asio::io_context& context, const Controlled& controlled)
        : context_(context), controlled_(controlled) {}

    using Reply = std::function<void(std::string text, Caller caller)>;
    /// Calls `reply` once. Both happen on the context's thread.
    void answer(std::string_view message, Caller caller, Reply reply);
    void enrol(const std::shared_ptr<Conversation>& conversation);

    /// For any thread.
    void publish(Json event);
    /// Runs `change` when its turn comes, on the thread for changes.
    void queue(std::function<void()> change);
    /// Waits for the change that is under way, and drops the rest.
    void close();

private:
    boost::asio::io_context& context_;
    const Controlled& controlled_;
    std::list<std::weak_ptr<Conversation>> conversations_;
    boost::asio::thread_pool changes_{1};
};

/// One client's lasting connection: its requests are answered in order, and events go in between. It lives while a
/// read, a write or an answer is under way.
class Conversation : public std::enable_shared_from_this<Conversation> {
public:
    Conversation(Switchboard& switchboard, Role role) : switchboard_(switchboard), caller_{role} {}
    virtual ~Conversation() = default;
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;

    void begin();
    /// A subscriber that is behind loses events, and is told how many with the next that it gets.
    void notify(Json event);

protected:
    /// Must end in `heard` or `read_on`, unless the connection is over.
    virtual void start_reading() = 0;
    /// Must end in `written`, unless the connection is over. `text` lasts until then.
    virtual void start_writing(const std::string& text) = 0;

    void heard(std::string_view message);
    void read_on();
    void send(std::string text);
    void written();
    [[nodiscard]] const Caller& caller() const { return caller_; }

private:
    Switchboard& switchboard_;
    Caller caller_;
    std::deque<std::string> unsent_;
    size_t unsent_bytes_ = 0;
    int64_t events_lost_ = 0;
    bool is_paused_ = false;
};

}  // namespace vidweir
