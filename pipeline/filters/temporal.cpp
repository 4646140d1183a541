#include "pipeline/filters/automatic.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/graph/memory.hpp"

namespace vidweir {
namespace {

constexpr std::string_view temporal_file = "filters/temporal.cl";

Signal denoised(const Signal& signal, double spatial, double temporal) {
    const auto [node, gain, offset] = signal.scaled();
    Graph& graph = signal.graph();
    const Signal source(graph, node);
    // One over the square of the difference at which a neighbour stops counting.
    const auto strictness = [&](double limit) { return source.live(gain * gain / std::max(limit * limit, 1e-12)); };
    const Signal smooth =
        call({temporal_file, "mean_of_alike"},
             {source, strictness(spatial * 0.28), source.at(-1, -1), source.at(0, -1), source.at(1, -1),
              source.at(-1, 0), source.at(1, 0), source.at(-1, 1), source.at(0, 1), source.at(1, 1)});
    // Sixteen bits hold -0.5 to 1.5 finely enough, in half the memory of floats.
    constexpr double unit = 32768;
    const SheetId memory = graph.add_sheet({signal.size(), Sample::word, Sheet::Kind::alternating});
    const Signal before = (load(graph, memory) / unit - 0.5 - offset) / gain;
    Signal result =
        call({temporal_file, "settled_with"}, source, {smooth, before, strictness(temporal * 0.12)}, {}) * gain +
        offset;
    store((result + 0.5) * unit + 0.5, memory);
    return result;
}

}  // namespace

void deinterlace(Picture& picture, Fields assumed) {
    if (std::exchange(picture.is_deinterlaced, true)) {
        return;
    }
    for (Channel* channel : picture.channels()) {
        channel->signal = channel->signal.unscaled([&](const Signal& now) {
            const Signal before = frame_before(now);
            return call({temporal_file, "deinterlaced"}, now,
                        {now, now.at(0, -1), now.at(0, 1), now.at(0, -3), now.at(0, 3), before, before.at(0, -1),
                         before.at(0, 1)},
                        {{}, {now.size().height, static_cast<int>(assumed)}});
        });
    }
}

std::vector<FilterType> temporal_filters() {
    return {
        {.name = "deinterlace",
         .summary = "Keeps the first field, and interpolates the second where things move. Video that is flagged as "
                    "interlaced gets it unasked, unless it is there and bypassed",
         .parameters = {Parameter::choice("first", "The earlier field, for video that is not flagged",
                                          {"top", "bottom"})
                            .changing(Parameter::Change::live)
                            .also({"parity"})},
         .apply =
             [](Picture& picture, const Filter& filter) {
                 deinterlace(picture, filter.text("first") == "top" ? Fields::top_first : Fields::bottom_first);
             },
         .known_as = {"yadif", "bwdif", "w3fdif"}},
        {.name = "denoise",
         .summary = "Averages each sample with those neighbours and earlier values that are like it, so edges stay and "
                    "nothing trails",
         .parameters = {Parameter::number("spatial", "How unlike a neighbour may be; 1 is 0.28 of the range", 0.5, 0,
                                          4),
                        Parameter::number("temporal", "How unlike the earlier value may be; 1 is 0.12 of the range",
                                          0.5, 0, 4)},
         .apply =
             [](Picture& picture, const Filter& filter) {
                 for (Channel& channel : picture.colours) {
                     channel.signal = denoised(channel.signal, filter.number("spatial"), filter.number("temporal"));
                 }
             },
         .known_as = {"hqdn3d", "nlmeans", "atadenoise", "bilateral"}},
    };
}

}  // namespace vidweir
