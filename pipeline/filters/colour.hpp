#pragma once

#include "pipeline/graph/picture.hpp"

namespace vidweir {

/// As an ordinary screen shows it, from 0 to 1.
struct Colour {
    double red = 0;
    double green = 0;
    double blue = 0;
    double alpha = 1;

    [[nodiscard]] bool is_grey() const { return red == green && green == blue; }
};

/// A name, or "#rrggbb" or "0xrrggbb" with two more digits for alpha if wanted; then "@" and an opacity, if wanted.
std::optional<Colour> colour_named(std::string_view text);

/// What each of a picture's channels, in the order of `Picture::channels`, holds for a colour.
class Palette {
public:
    explicit Palette(const Picture& picture);

    [[nodiscard]] double value(size_t channel, const Colour& colour) const {
        const std::array<double, 4>& row = rows_[channel];
        return row[0] * colour.red + row[1] * colour.green + row[2] * colour.blue + row[3];
    }

private:
    std::vector<std::array<double, 4>> rows_;
};

/// Gives a grey picture chroma, if something that is not grey is to be drawn on it.
void allow_colour(Picture& picture, bool is_needed);

/// Puts R, G and B through `change`, and takes a picture that was YUV back to that.
void through_rgb(Picture& picture, const std::function<std::array<Signal, 3>(const std::vector<Signal>&)>& change);

}  // namespace vidweir
