#include "tests/reference/tools.hpp"

namespace reference {

void for_planes(Image& image, size_t colours, bool with_alpha, const std::function<Plane(const Plane&)>& change) {
    for (size_t index = 0; index < std::min(colours, image.colours.size()); ++index) {
        image.colours[index] = change(image.colours[index]);
    }
    if (with_alpha && image.alpha) {
        image.alpha = change(*image.alpha);
    }
}

size_t tones_of(const Image& image) {
    return image.family == "rgb" ? 3 : 1;
}

void become_grey(Image& image, Plane luma) {
    image.colours = {std::move(luma)};
    image.family = "gray";
}

Triple colour_of(const std::string& text) {
    const auto part = [&](size_t at) { return std::stoi(text.substr(at, 2), nullptr, 16) / 255.0; };
    return {part(2), part(4), part(6)};
}

const std::map<std::string, Filter>& filters() {
    static const Filters all = [] {
        Filters joined;
        for (const auto family : {core_filters, drawing_filters, warping_filters, cleaning_filters, colour_filters,
                                  wave_filters, measuring_filters}) {
            joined.merge(family());
        }
        return joined;
    }();
    return all;
}

}  // namespace reference
