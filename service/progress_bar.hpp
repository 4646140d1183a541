#pragma once

#include <chrono>

#include "pipeline/stream/conversion.hpp"

namespace vidweir {

/// One line on standard error that is redrawn, if that is a terminal.
class ProgressBar {
public:
    ProgressBar() = default;
    ~ProgressBar() { clear(); }
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    void show(const Progress& progress);
    void clear();
    [[nodiscard]] double seconds() const;

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    bool drawn_ = false;
};

}  // namespace vidweir
