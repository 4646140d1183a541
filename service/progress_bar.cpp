#include "service/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace vidweir {

void ProgressBar::show(const Progress& progress) {
    if (isatty(STDERR_FILENO) == 0) {
        return;
    }
    std::string line =
        fmt::format("{} frames, {:.0f} a second", progress.frames, static_cast<double>(progress.frames) / seconds());
    if (const double done = progress.fraction.value_or(0); done > 0) {
        constexpr int width = 24;
        const auto left = static_cast<int64_t>(seconds() * (1 - done) / done);
        line = fmt::format("[{:<{}}] {:3.0f}%  {}, {}:{:02} left", std::string(static_cast<size_t>(done * width), '#'),
                           width, 100 * done, line, left / 60, left % 60);
    }
    // The cursor goes back to the start, so that a log line overwrites the bar.
    fmt::print(stderr, "\r{}\033[K\r", line);
    drawn_ = true;
}

void ProgressBar::clear() {
    if (std::exchange(drawn_, false)) {
        static_cast<void>(fputs("\033[K", stderr));
    }
}

double ProgressBar::seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace vidweir
