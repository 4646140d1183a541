#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace vidweir {

/// Hands items from one thread to another. With room for two, one is worked on while the next is made.
template <class Item>
class Queue {
public:
    explicit Queue(size_t capacity = 2) : capacity_(capacity) {}

    /// Waits for room. False if the queue is closed.
    bool push(Item item) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || items_.size() < capacity_; });
        if (!closed_) {
            items_.push_back(std::move(item));
            changed_.notify_all();
        }
        return !closed_;
    }

    [[nodiscard]] bool is_full() {
        const std::scoped_lock lock(mutex_);
        return items_.size() >= capacity_;
    }

    /// Waits for an item. Nothing once the queue is closed and empty.
    std::optional<Item> pop() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || !items_.empty(); });
        if (items_.empty()) {
            return std::nullopt;
        }
        std::optional<Item> item = std::move(items_.front());
        items_.pop_front();
        changed_.notify_all();
        return item;
    }

    /// Either side may close it. What is in it can still be taken.
    void close() {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
        changed_.notify_all();
    }

private:
    size_t capacity_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Item> items_;
    bool closed_ = false;
};

}  // namespace vidweir
