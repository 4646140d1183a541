#pragma once

#include <limits>
#include <map>
#include <vector>

#include "pipeline/support/error.hpp"

namespace vidweir {

/// Places blocks of lines in working memory. A released block is reused by the next of its size, newest first.
class Arena {
public:
    int take(int64_t lines) {
        if (auto& idle = idle_[lines]; !idle.empty()) {
            const int first = idle.back();
            idle.pop_back();
            return first;
        }
        if (lines > std::numeric_limits<int>::max() - size_) {
            throw UsageError(
                "the chain needs more than {} MB of working memory; use a smaller picture or milder values",
                (lines + size_) >> 14U);
        }
        return std::exchange(size_, size_ + static_cast<int>(lines));
    }

    void release(int first, int64_t lines) { idle_[lines].push_back(first); }

    [[nodiscard]] int size() const { return size_; }

private:
    int size_ = 0;
    std::map<int64_t, std::vector<int>> idle_;
};

}  // namespace vidweir
