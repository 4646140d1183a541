#include <cmath>
#include <numbers>

#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"

namespace vidweir {
namespace {

/// Turns and stretches the colour of a YUV picture.
void turn_chroma(Picture& picture, double degrees, double saturation) {
    const double radians = degrees * std::numbers::pi / 180;
    const Signal u(picture.luma().graph(), picture.colours[1].signal.node());
    const Signal v(picture.luma().graph(), picture.colours[2].signal.node());
    const Signal cosine = u.live(saturation * std::cos(radians));
    const double sine = saturation * std::sin(radians);
    const std::optional for_now = degrees == 0 ? std::optional(Affine{saturation}) : std::nullopt;
    picture.colours[1].signal = call(basics::weigh_two, {u, cosine, v, u.live(-sine)}, for_now);
    picture.colours[2].signal = call(basics::weigh_two, {v, cosine, u, u.live(sine)}, for_now);
}

void adjust(Picture& picture, const Filter& filter) {
    const double contrast = filter.number("contrast");
    const double gamma = filter.number("gamma");
    for (Channel& channel : picture.tones()) {
        const auto [node, gain, offset] = channel.signal.scaled();
        const Signal source(channel.signal.graph(), node);
        const Affine linear{gain * contrast, (offset - 0.5) * contrast + 0.5 + filter.number("brightness")};
        channel.signal = call({"filters/tone.cl", "tone"},
                              {source, source.live(linear.gain), source.live(linear.offset), source.live(1 / gamma)},
                              gamma == 1 ? std::optional(linear) : std::nullopt);
    }
    const Family family = picture.family;
    if (family == Family::rgb) {
        picture.become_yuv(Matrix::bt709, ChromaUpsampling::bilinear);
    }
    if (family != Family::gray) {
        turn_chroma(picture, filter.number("hue"), filter.number("saturation"));
    }
    if (family == Family::rgb) {
        picture.become_rgb(ChromaUpsampling::bilinear);
    }
}

void invert(Picture& picture, const Filter& /*filter*/) {
    for (Channel& channel : picture.colours) {
        channel.signal = channel.signal * -1;
    }
    for (Channel& channel : picture.tones()) {
        channel.signal = channel.signal + 1;
    }
}

void threshold(Picture& picture, const Filter& filter) {
    const auto [node, gain, offset] = picture.luma().scaled();
    const Signal luma(picture.luma().graph(), node);
    picture.become_grey(call(basics::exceeds, {luma, luma.live((filter.number("level") - offset) / gain)}));
}

}  // namespace

std::vector<FilterType> tone_filters() {
    return {
        {"grayscale",
         "Keeps luma alone; from RGB that is 0.2126 R + 0.7152 G + 0.0722 B",
         {},
         [](Picture& picture, const Filter&) { picture.become_grey(picture.luma()); },
         "",
         {"monochrome", "gray", "grey"}},
        {"adjust",
         "Contrast, brightness and gamma in that order, then saturation and hue",
         {Parameter::number("brightness", "Added to luma, or to each of R, G and B", 0, -1, 1),
          Parameter::number("contrast", "A factor about 0.5", 1, 0, 10),
          Parameter::number("saturation", "A factor on chroma", 1, 0, 10).also({"s"}),
          Parameter::number("gamma", "Values are raised to 1/gamma, so above 1 is lighter", 1, 0.1, 10),
          Parameter::number("hue", "A turn of chroma from U towards V, in degrees", 0, -360, 360).also({"h"})},
         adjust,
         "adjust=contrast=1.4:saturation=1.6:hue=40",
         {"eq", "hue", "colorlevels", "vibrance", "brightness", "contrast", "saturation", "gamma"}},
        {"invert", "The negative", {}, invert, "", {"negate"}},
        {"threshold",
         "White where luma is above a level, black elsewhere",
         {Parameter::number("level", "From black to white", 0.5, 0, 1)},
         threshold},
    };
}

}  // namespace vidweir
