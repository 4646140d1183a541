#pragma once

#include <map>

#include "pipeline/live/stream.hpp"

namespace vidweir {

/// When a stream cannot keep up, has those of lower priority take fewer of their frames, and gives them back when it
/// can again. A stream's own queues bound its delay either way.
class Governor {
public:
    static constexpr std::chrono::milliseconds period{250};

    /// To be called once a `period`, on one thread.
    void review(const std::vector<std::shared_ptr<Stream>>& streams);

    /// Whether the stream has been dropping frames for want of CPU lately.
    [[nodiscard]] bool is_overloaded(const Stream& stream) const;

private:
    struct Record {
        int64_t overruns = 0;
        /// Recent reviews in which it overran, and reviews since it last dropped anything.
        int strained = 0;
        int calm = 0;
        bool is_overloaded = false;
    };

    static void update(Record& record, const Stream& stream);

    mutable std::mutex mutex_;
    std::map<std::string, Record> records_;
    int calm_reviews_ = 0;
};

}  // namespace vidweir
