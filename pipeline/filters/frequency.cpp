#include <cmath>
#include <numbers>

#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/spectra.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

/// The Butterworth edges that a mode has: below the one it stops, and above the other.
struct Band {
    std::optional<double> low;
    std::optional<double> high;

    explicit Band(const Filter& filter) {
        const std::string mode = filter.text("mode");
        // A filter with one edge takes it by either name.
        const auto edge = [&](const char* own, const char* other, double usual) {
            return filter.values.value(own, mode == "bandpass" ? usual : filter.values.value(other, usual));
        };
        if (mode != "gaussian" && mode != "lowpass") {
            low = edge("low", "high", mode == "notch" ? 0.01 : 0.02);
        }
        if (mode == "lowpass" || mode == "bandpass") {
            high = edge("high", "low", 0.1);
        }
    }
};

/// In pixels: how far it is until a point's effect has died away.
double reach_of(const Filter& filter) {
    const Band band(filter);
    if (!band.low && !band.high) {
        return std::max(4 * filter.number("sigma"), 8.0);
    }
    const double decay = 2 * std::numbers::pi * band.low.value_or(band.high.value_or(0)) *
                         std::sin(std::numbers::pi / (2 * filter.number("order")));
    return std::clamp<double>(7 / decay, 8, max_frame_side);
}

Signal weight_of(const Filter& filter, const Signal& u, const Signal& v) {
    const Band band(filter);
    if (!band.low && !band.high) {
        return call({fourier_file, "gaussian_weight"}, {u, v, u.live(filter.number("sigma"))});
    }
    const auto near = [&](double edge, double side) {
        return call({fourier_file, "butterworth"},
                    {u - u.live(side * filter.number("u")), v - u.live(side * filter.number("v")),
                     u.live(1 / (edge * edge)), u.live(filter.number("order"))});
    };
    const auto far = [&](double side) { return near(band.low.value(), side) * -1 + 1; };
    if (filter.text("mode") == "notch") {
        return call(basics::product, {far(1), far(-1)});
    }
    return !band.high ? far(0) : !band.low ? near(*band.high, 0) : call(basics::product, {far(0), near(*band.high, 0)});
}

void frequency(Picture& picture, const Filter& filter) {
    const int reach = static_cast<int>(std::ceil(reach_of(filter)));
    for (Channel& channel : picture.colours) {
        channel.signal =
            through_spectrum(channel.signal, {divide_up(reach, channel.x.spacing), divide_up(reach, channel.y.spacing)},
                             [&](const Field& field) {
                                 const Signal weight = weight_of(filter, field.frequency(Axis::x, channel.x.spacing),
                                                                 field.frequency(Axis::y, channel.y.spacing));
                                 run({fourier_file, "weigh_field"}, field.grid,
                                     {weight, weight.live(1 / field.count())}, {{field.sheet}});
                             });
    }
}

void check_frequency(const Filter& filter) {
    if (const Band band(filter); band.low && band.high && band.low >= band.high) {
        throw UsageError("low ({}) must be below high ({})", *band.low, *band.high);
    }
}

}  // namespace

std::vector<FilterType> frequency_filters() {
    constexpr auto banded = Parameter::Change::banded;
    return {{.name = "frequency",
             .summary = "Weighs each colour's frequencies, which are in cycles a pixel",
             .parameters = {Parameter::choice("mode", "All but gaussian have Butterworth edges",
                                              {"gaussian", "lowpass", "highpass", "bandpass", "notch"}),
                            Parameter::number("sigma", "For gaussian, in pixels", 2, 0, 500, banded),
                            Parameter::number(
                                "low",
                                "The lower edge of what passes, 0.02 without it; or a notch's radius, 0.01 without it",
                                {}, 0.0001, 1, banded),
                            Parameter::number("high", "The upper edge of what passes, 0.1 without it", {}, 0.0001, 1,
                                              banded),
                            Parameter::integer("order", "Higher is steeper, and rings more", 2, 1, 16, banded),
                            Parameter::number("u", "The notch's frequency across", 0.1, -0.5, 0.5),
                            Parameter::number("v", "The notch's frequency down", 0, -0.5, 0.5)},
             .apply = frequency,
             .example = "frequency=lowpass:high=0.04:order=8",
             .known_as = {"fftfilt", "fft"},
             .check = check_frequency}};
}

}  // namespace vidweir
