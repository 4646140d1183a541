#include "pipeline/filters/catalogue.hpp"
#include "pipeline/graph/memory.hpp"
#include "pipeline/graph/windows.hpp"

namespace vidweir {
namespace {

constexpr std::string_view wavelets_file = "filters/wavelets.cl";

/// Bit 0 says that a band is the difference across, and bit 1 that it is the difference down.
enum Subband : uint8_t { ll, lh, hl, hh, all };

/// Samples in memory, at one level of the pyramid.
struct Level {
    explicit Level(const Signal& signal) : graph(signal.graph()), size(signal.size()), stored(in_memory(signal)) {}

    /// In samples, with `zero` added to details. For `all`, the four lie side by side at the level's own size.
    [[nodiscard]] Signal band(Subband which, double zero) const {
        const Signal grid(graph, which == all ? size : Size{divide_up(size.width, 2), divide_up(size.height, 2)}, 0);
        return call({wavelets_file, which == all ? "haar_bands" : "haar_band"}, grid,
                    {grid.live(zero), grid.constant(which)}, {{stored.sheet}});
    }
    [[nodiscard]] Level coarser() const { return Level(stored.decode(band(ll, 0))); }

    Graph& graph;
    Size size;
    Stored stored;
};

Signal decomposed(const Level& level, int levels, Subband which, double zero) {
    if (levels > 1 && which != all) {
        return decomposed(level.coarser(), levels - 1, which, zero);
    }
    const Signal own = level.band(which, level.stored.encode(zero));
    if (levels == 1) {
        return level.stored.decode(own);
    }
    const Level coarser = level.coarser();
    const Stored corner = in_memory(decomposed(coarser, levels - 1, all, zero));
    return level.stored.decode(
        call({wavelets_file, "with_corner"}, own, {own}, {{corner.sheet}, {}, Rectangle{0, 0, coarser.size}}));
}

void haar(Picture& picture, const Filter& filter) {
    const std::array<std::string, 5> names{"ll", "lh", "hl", "hh", "all"};
    const auto which = static_cast<Subband>(std::ranges::find(names, filter.text("band")) - names.begin());
    const Size before = picture.size();
    for (size_t index = 0; index < picture.colours.size(); ++index) {
        Signal& signal = picture.colours[index].signal;
        signal = decomposed(Level(signal), filter.integer("levels"), which, index < picture.tones().size() ? 0.5 : 0);
    }
    if (picture.alpha && which != all) {
        picture.alpha->signal = decomposed(Level(picture.alpha->signal), filter.integer("levels"), ll, 0);
    }
    picture.note_move(Mapping::stretch(before, picture.size()));
    picture.warps += which == all ? 1 : 0;
}

/// In samples.
Signal shrunk(const Level& level, int levels, double threshold) {
    const Signal mean = levels > 1 ? shrunk(level.coarser(), levels - 1, threshold).across_passes() : level.band(ll, 0);
    const auto detail = [&](Subband which) {
        const Signal band = level.band(which, 0);
        return call({wavelets_file, "soft_threshold"}, {band, band.live(threshold / level.stored.gain)});
    };
    const auto doubled = [&](const Signal& half, Axis axis) {
        return half.resampled(axis, std::make_shared<Resampler>(along(level.size, axis), Placement{2, -1, 4},
                                                                windows::nearest(1), Border::nearest));
    };
    const auto woven = [&](const Signal& sum, const Signal& difference, Axis axis) {
        const Signal wide = doubled(sum, axis);
        return call({wavelets_file, "with_alternating"}, {wide, doubled(difference, axis), wide.coordinate(axis)});
    };
    return woven(woven(mean, detail(lh), Axis::x), woven(detail(hl), detail(hh), Axis::x), Axis::y);
}

void wavelet_denoise(Picture& picture, const Filter& filter) {
    for (Channel& channel : picture.colours) {
        const Level level(channel.signal);
        channel.signal = level.stored.decode(shrunk(level, filter.integer("levels"), filter.number("threshold")));
    }
}

}  // namespace

std::vector<FilterType> wavelet_filters() {
    return {
        {.name = "haar",
         .summary = "The Haar wavelet transform. One band is a half-size picture, and details are shown plus 0.5",
         .parameters = {Parameter::choice("band", "all is LL and LH over HL and HH", {"all", "ll", "lh", "hl", "hh"}),
                        Parameter::integer("levels", "Each further one transforms LL again", 1, 1, 14)},
         .apply = haar,
         .example = "haar=levels=2"},
        {.name = "wavelet_denoise",
         .summary = "Shrinks the Haar transform's details towards 0, and transforms back",
         .parameters = {Parameter::number("threshold", "What is taken off each detail, at every level", 0.02, 0, 1),
                        Parameter::integer("levels", "Of the transform", 2, 1, 8)},
         .apply = wavelet_denoise,
         .example = "wavelet_denoise=0.04",
         .known_as = {"vaguedenoiser", "owdenoise"}},
    };
}

}  // namespace vidweir
