#include "pipeline/filters/edges.hpp"

#include "pipeline/filters/catalogue.hpp"

namespace vidweir {
namespace {

constexpr std::string_view edges_file = "filters/edges.cl";

// Differences do not see an offset, so both filters work on the samples as they are and scale afterwards.

void laplacian(Picture& picture, const Filter& filter) {
    const auto [node, gain, offset] = picture.luma().scaled();
    const Signal luma(picture.luma().graph(), node);
    const double threshold = filter.has("threshold") ? filter.number("threshold") / gain : -1;
    picture.become_grey(
        call({edges_file, "laplacian"}, {luma, luma.at(-1, 0), luma.at(1, 0), luma.at(0, -1), luma.at(0, 1),
                                         luma.live(threshold), luma.constant(1 / gain)}) *
        gain);
}

void sobel(Picture& picture, const Filter& filter) {
    const auto [across, down, gain] = Gradient(picture.luma());
    picture.become_grey(
        call({edges_file, "gradient_length"}, {across, down, across.live(filter.number("gain") * gain)}));
}

}  // namespace

Gradient::Gradient(const Signal& signal) : across(signal), down(signal) {
    const Signal::Scaled scaled = signal.scaled();
    const Signal luma(signal.graph(), scaled.node);
    const auto settled = [](const Signal& it) { return Signal(it.graph(), it.node()); };
    const Signal falling = settled(luma.at(1, 1) - luma.at(-1, -1));
    const Signal rising = settled(luma.at(1, -1) - luma.at(-1, 1));
    across = settled(falling + rising + settled(luma.at(1, 0) - luma.at(-1, 0)) * 2);
    down = settled(falling - rising + settled(luma.at(0, 1) - luma.at(0, -1)) * 2);
    gain = scaled.gain / 4;
}

std::vector<FilterType> edge_filters() {
    return {
        {"laplacian",
         "Edges of luma, in grey: |4 x centre - the four neighbours|",
         {Parameter::number("threshold",
                            "With it, white where the result is greater and black elsewhere; 0.05 is usual", {}, 0, 8)},
         laplacian,
         "laplacian=0.05",
         {"edgedetect"}},
        {"sobel",
         "Edges of luma, in grey: the length of the 3x3 gradient, divided by 4",
         {Parameter::number("gain", "A factor on the result", 1, 0, 100).also({"scale"})},
         sobel,
         "sobel=3",
         {"prewitt", "scharr", "roberts", "kirsch"}},
    };
}

}  // namespace vidweir
