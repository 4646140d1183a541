#pragma once

#include "pipeline/filters/bitmap.hpp"
#include "pipeline/graph/picture.hpp"

namespace vidweir {

/// One channel's part of something that is laid on the picture: for each sample of a rectangle, how much of the picture
/// it covers and what it adds.
class Stencil {
public:
    /// If `rows_differ` is false, the first row stands for all.
    Stencil(Rectangle area, bool rows_differ);

    /// `x` and `y` are within the area.
    void set(int x, int y, double cover, double ink);

    /// What `renew` leaves in the stencil is used for the next frame, if it says that it has changed anything.
    [[nodiscard]] Signal lay_on(const Signal& signal, std::function<bool(Stencil&)> renew = {}) const;
    /// With another signal in place of its ink.
    [[nodiscard]] Signal lay_on(const Signal& signal, const Signal& ink) const;

    [[nodiscard]] const Rectangle& area() const { return area_; }

private:
    [[nodiscard]] Extras extras_for(Graph& graph, std::function<bool(Stencil&)> renew) const;

    Rectangle area_;
    Sheet sheet_;
    std::vector<int32_t> cells_;
};

/// Lays a bitmap on the picture with its top left corner at (x, y). `latest` is asked before each frame, and must give
/// bitmaps of one size. A bitmap's pixels are square, and are stretched to stay so.
void stamp(Picture& picture, int x, int y, double opacity,
           const std::function<std::shared_ptr<const Bitmap>()>& latest);

/// The width that `stamp` gives a bitmap.
int stamped_width(const Picture& picture, int width);

}  // namespace vidweir
