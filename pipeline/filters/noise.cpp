#include <climits>
#include <cmath>
#include <numbers>
#include <random>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/graph/memory.hpp"

namespace vidweir {
namespace {

/// Rows start anywhere in the first 32768, as kernels/filters/noise.cl has it, and can be as long as any frame.
const Cells& gaussian_numbers() {
    static const Cells cells = [] {
        std::vector<float> numbers(32768 + max_frame_side + 64);
        std::mt19937 engine;
        const auto uniform = [&] { return (static_cast<double>(engine()) + 0.5) / 0x1p32; };
        double total = 0;
        // Box and Muller's way, since the standard library's may differ between its versions.
        for (float& number : numbers) {
            const double radius = std::sqrt(-2 * std::log(uniform()));
            number = static_cast<float>(radius * std::cos(2 * std::numbers::pi * uniform()));
            total += number;
        }
        for (float& number : numbers) {
            number -= static_cast<float>(total / count_of(numbers));
        }
        return cells_of(numbers);
    }();
    return cells;
}

void noise(Picture& picture, const Filter& filter) {
    const SheetId numbers = table_of(picture.graph(), gaussian_numbers());
    int index = 0;
    for (Channel& channel : picture.tones()) {
        const auto [node, gain, offset] = channel.signal.scaled();
        const Signal source(picture.graph(), node);
        channel.signal =
            call({"filters/noise.cl", "with_noise"}, source, {source, source.live(filter.number("amount") / gain)},
                 {.sheets = {numbers}, .numbers = {filter.integer("seed"), index++}, .follows_time = true}) *
                gain +
            offset;
    }
}

}  // namespace

std::vector<FilterType> noise_filters() {
    return {{.name = "noise",
             .summary = "Adds Gaussian noise to luma, or to each of R, G and B",
             .parameters = {Parameter::number("amount", "Its standard deviation", 0.03, 0, 1).also({"alls"}),
                            Parameter::integer("seed", "The same one gives the same frames", 0, 0, INT_MAX,
                                               Parameter::Change::live)},
             .apply = noise,
             .example = "noise=0.1",
             .known_as = {"grain"}}};
}

}  // namespace vidweir
