#include "pipeline/filters/stamp.hpp"

#include <cmath>

namespace vidweir {
namespace {

constexpr std::string_view stamp_file = "filters/stamps.cl";
/// Clear samples on both sides, so that any vector that meets the area lies within the stencil.
constexpr int margin = 16;

/// The part of a bitmap that falls on the picture, as one channel sees it.
struct Imprint {
    Rectangle place;
    Size picture;
    Size spacing;
    Palette palette;
    size_t channel = 0;
    double opacity = 1;

    [[nodiscard]] Rectangle area() const {
        const int left = std::clamp(place.x, 0, picture.width) / spacing.width;
        const int top = std::clamp(place.y, 0, picture.height) / spacing.height;
        return {left,
                top,
                {divide_up(std::clamp(place.x + place.size.width, 0, picture.width), spacing.width) - left,
                 divide_up(std::clamp(place.y + place.size.height, 0, picture.height), spacing.height) - top}};
    }

    /// The cover and the ink at one of the picture's pixels.
    [[nodiscard]] std::pair<double, double> at(const Bitmap& bitmap, int x, int y) const {
        x = std::min(x, picture.width - 1) - place.x;
        y = std::min(y, picture.height - 1) - place.y;
        if (x < 0 || y < 0 || x >= place.size.width || y >= place.size.height) {
            return {};
        }
        const auto pixel = [&](int column) {
            const auto [red, green, blue, alpha] =
                bitmap.pixels[y * bitmap.size.width + std::min(column, bitmap.size.width - 1)];
            const double cover = alpha * (opacity / 255);
            return std::pair{cover, cover * palette.value(channel, {red / 255.0, green / 255.0, blue / 255.0})};
        };
        if (bitmap.size.width == place.size.width) {
            return pixel(x);
        }
        const double position = std::max(0.0, (x + 0.5) * bitmap.size.width / place.size.width - 0.5);
        const int column = static_cast<int>(position);
        const auto [left, right] = std::pair{pixel(column), pixel(column + 1)};
        return {std::lerp(left.first, right.first, position - column),
                std::lerp(left.second, right.second, position - column)};
    }

    void press(const Bitmap& bitmap, Stencil& stencil) const {
        const auto [left, top, size] = stencil.area();
        const int count = spacing.width * spacing.height;
        for (int y = top; y < top + size.height; ++y) {
            for (int x = left; x < left + size.width; ++x) {
                std::pair<double, double> sum;
                for (int index = 0; index < count; ++index) {
                    const auto [cover, ink] = at(bitmap, x * spacing.width + index % spacing.width,
                                                 y * spacing.height + index / spacing.width);
                    sum = {sum.first + cover, sum.second + ink};
                }
                stencil.set(x, y, sum.first / count, sum.second / count);
            }
        }
    }
};

}  // namespace

Stencil::Stencil(Rectangle area, bool rows_differ)
    : area_(area),
      sheet_{{area.size.width + 2 * margin, rows_differ ? std::max(1, area.size.height) : 1},
             Sample::single,
             Sheet::Kind::table},
      cells_(static_cast<size_t>(sheet_.row_bytes() / 4) * sheet_.size.height) {}

void Stencil::set(int x, int y, double cover, double ink) {
    const size_t row = std::min(y - area_.y, sheet_.size.height - 1);
    cells_[row * (sheet_.row_bytes() / 4) + margin + x - area_.x] =
        static_cast<int32_t>(std::lrint(ink * 16384) * 65536 + std::lrint(cover * 32768));
}

Extras Stencil::extras_for(Graph& graph, std::function<bool(Stencil&)> renew) const {
    Sheet sheet = sheet_;
    sheet.content = [stencil = *this, renew = std::move(renew), cells = Cells()]() mutable {
        if ((renew && renew(stencil)) || !cells) {
            cells = std::make_shared<const std::vector<int32_t>>(stencil.cells_);
        }
        return cells;
    };
    return {{graph.add_sheet(std::move(sheet))}, {area_.x - margin, area_.y}, area_};
}

Signal Stencil::lay_on(const Signal& signal, std::function<bool(Stencil&)> renew) const {
    const auto [node, gain, offset] = signal.scaled();
    const Signal under(signal.graph(), node);
    return call({stamp_file, "stamped"}, under, {under, under.live(1 / gain), under.live(offset / gain)},
                extras_for(signal.graph(), std::move(renew))) *
               gain +
           offset;
}

Signal Stencil::lay_on(const Signal& signal, const Signal& ink) const {
    const auto [node, gain, offset] = signal.scaled();
    const Signal under(signal.graph(), node);
    return call({stamp_file, "covered"}, under, {under, (ink - offset) / gain}, extras_for(signal.graph(), {})) * gain +
           offset;
}

int stamped_width(const Picture& picture, int width) {
    return static_cast<int>(std::clamp<double>(std::round(width / picture.pixel_shape()), 1, 4 * max_frame_side));
}

void stamp(Picture& picture, int x, int y, double opacity,
           const std::function<std::shared_ptr<const Bitmap>()>& latest) {
    const std::shared_ptr<const Bitmap> first = latest();
    const std::vector<Channel*> channels = picture.channels();
    for (size_t index = 0; index < channels.size(); ++index) {
        Channel& channel = *channels[index];
        const Imprint imprint{{x, y, {stamped_width(picture, first->size.width), first->size.height}},
                              picture.size(),
                              {channel.x.spacing, channel.y.spacing},
                              Palette(picture),
                              index,
                              opacity};
        const auto renew = [imprint, latest, pressed = std::shared_ptr<const Bitmap>()](Stencil& stencil) mutable {
            if (const std::shared_ptr<const Bitmap> before = std::exchange(pressed, latest()); before == pressed) {
                return false;
            }
            imprint.press(*pressed, stencil);
            return true;
        };
        channel.signal = Stencil(imprint.area(), true).lay_on(channel.signal, renew);
    }
}

}  // namespace vidweir
