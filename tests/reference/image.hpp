#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// What the filters and conversions are defined to compute, written plainly in doubles. It shares no code with the
/// product. A value that may rightly go either way, as at a threshold, is NaN, and so is all that depends on it.
namespace reference {

using Triple = std::array<double, 3>;

struct Plane {
    int width = 0;
    int height = 0;
    std::vector<double> values;
    /// Sample (i, j) lies at pixel (i * step_x + site_x, j * step_y + site_y).
    int step_x = 1;
    int step_y = 1;
    double site_x = 0;
    double site_y = 0;

    [[nodiscard]] double at(int x, int y, const std::string& border = "reflect") const;
    /// A plane on the same grid.
    [[nodiscard]] Plane make(const std::function<double(int, int)>& value) const { return make(width, height, value); }
    [[nodiscard]] Plane make(int new_width, int new_height, const std::function<double(int, int)>& value) const;
    /// Bilinear, at a position in pixels.
    [[nodiscard]] double interpolate(double x, double y) const;
};

struct Image {
    /// "yuv", "rgb" or "gray".
    std::string family;
    std::vector<Plane> colours;
    std::optional<Plane> alpha;
    /// The shares of red and blue in luma.
    double red_share = 0.2126;
    double blue_share = 0.0722;
    /// What shows through a key where the output has no alpha.
    std::optional<Triple> backdrop{};
    bool is_deinterlaced = false;
    /// What filters keep from one frame for the next.
    std::map<std::string, std::optional<Plane>> memory{};

    [[nodiscard]] int width() const { return colours[0].width; }
    [[nodiscard]] int height() const { return colours[0].height; }
    [[nodiscard]] Plane luma() const;
    /// What its colours hold for this red, green and blue.
    [[nodiscard]] Triple own_form_of(Triple rgb) const;
    /// Gives a grey image neutral chroma.
    void allow_colour();
};

/// Unlike std::lerp, it passes NaN on.
inline double mix(double from, double to, double share) {
    return from + (to - from) * share;
}

inline int samples_for(int pixels, int step) {
    return (pixels + step - 1) / step;
}

}  // namespace reference
