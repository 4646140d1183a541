#pragma once

#include <ctime>

#include "pipeline/filters/bitmap.hpp"

namespace vidweir {

/// What the `text` filter draws: its words, and the time if it has a clock.
class Caption {
public:
    /// It is cut off at `room`. `leaning` is 0 to keep to the left, 0.5 the middle, and 1 the right.
    Caption(Filter filter, int letter_size, Size room, double leaning);

    /// Enough for any time of any day, with `margin` all round for the box and for strokes that stick out.
    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] int margin() const { return margin_; }

    /// The same object as before, unless the words have changed.
    std::shared_ptr<const Bitmap> now();

private:
    [[nodiscard]] std::vector<std::string> lines_at(const std::tm& time) const;
    [[nodiscard]] std::shared_ptr<const Bitmap> draw() const;

    Filter filter_;
    int letter_size_;
    int margin_;
    double leaning_;
    Size size_;
    std::time_t second_ = 0;
    std::vector<std::string> lines_;
    std::shared_ptr<const Bitmap> bitmap_;
};

}  // namespace vidweir
