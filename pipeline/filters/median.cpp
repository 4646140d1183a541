#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/graph/memory.hpp"

namespace vidweir {
namespace {

/// Signals in rising order at every position. Comparisons that the median does not rest on are never computed.
using Sorted = std::vector<Signal>;

/// Up to here a network of comparisons is faster than counting.
constexpr int widest_network = 3;

Sorted alternate(const Sorted& list, size_t first) {
    Sorted half;
    for (size_t index = first; index < list.size(); index += 2) {
        half.push_back(list[index]);
    }
    return half;
}

/// Batcher's odd-even merge.
Sorted merged(const Sorted& a, const Sorted& b) {
    if (a.empty() || b.empty()) {
        return a.empty() ? b : a;
    }
    if (a.size() + b.size() == 2) {
        return {call(basics::least, {a[0], b[0]}), call(basics::greatest, {a[0], b[0]})};
    }
    const Sorted evens = merged(alternate(a, 0), alternate(b, 0));
    const Sorted odds = merged(alternate(a, 1), alternate(b, 1));
    Sorted all{evens[0]};
    for (size_t index = 0; all.size() < a.size() + b.size(); ++index) {
        const auto one = [](const Sorted& list, size_t at) { return at < list.size() ? Sorted{list[at]} : Sorted{}; };
        all.append_range(merged(one(odds, index), one(evens, index + 1)));
    }
    return all;
}

Sorted merged(std::span<const Sorted> lists) {
    return lists.size() == 1 ? lists[0]
                             : merged(merged(lists.first(lists.size() / 2)), merged(lists.subspan(lists.size() / 2)));
}

/// Each column is sorted once, and serves all the windows that it is in.
Signal median_by_network(const Signal& source, Size radius) {
    std::vector<Sorted> rows;
    for (int dy = -radius.height; dy <= radius.height; ++dy) {
        rows.push_back({source.at(0, dy)});
    }
    const Sorted column = merged(rows);
    std::vector<Sorted> columns;
    for (int dx = -radius.width; dx <= radius.width; ++dx) {
        std::ranges::transform(column, std::back_inserter(columns.emplace_back()),
                               [&](const Signal& it) { return it.at(dx, 0); });
    }
    const Sorted others = columns.size() > 1 ? merged(std::span(columns).subspan(1)) : Sorted{};
    // The value of some rank in two sorted lists is the least of the greatest of each way to take so many from them.
    const size_t wanted = (column.size() + others.size()) / 2 + 1;
    std::optional<Signal> median;
    for (size_t own = wanted - std::min(wanted, others.size()); own <= std::min(wanted, column.size()); ++own) {
        const Signal last = own == 0        ? others[wanted - 1]
                            : own == wanted ? columns[0][own - 1]
                                            : call(basics::greatest, {columns[0][own - 1], others[wanted - own - 1]});
        median = median ? call(basics::least, {*median, last}) : last;
    }
    return median.value();
}

/// Samples of 8 or 10 bits are their own levels. Anything else gets 4096, from -0.25 to 1.25 or for chroma from -0.75
/// to 0.75.
Signal median_by_counting(const Signal& signal, Size radius, double middle) {
    constexpr int run_length = 128;
    Graph& graph = signal.graph();
    const Size size = signal.size();
    const auto [node, gain, offset] = signal.scaled();
    const auto* samples = graph[node].as<operation::Load>();
    const Sample sample = samples != nullptr && samples->sample == Sample::byte ? Sample::byte : Sample::word;
    const bool has_ten_bits = samples != nullptr && samples->sample == Sample::word && samples->bits == 10;
    const Size wider{size.width + 2 * radius.width, size.height + 2 * radius.height};
    const SheetId levels = graph.add_sheet({wider, sample});
    const Stored medians = sample == Sample::byte || has_ten_bits
                               ? Stored{graph.add_sheet({size, sample}), gain, offset}
                               : Stored{graph.add_sheet({size, sample}), 1.5 / 4095, middle - 0.75};
    const Signal level = call(
        basics::least, {(signal - medians.offset) / medians.gain + 0.5, signal.constant(has_ten_bits ? 1023 : 4095)});
    store(level.region(-radius.width, -radius.height, wider, Border::reflect), levels);
    run({"filters/neighbourhoods.cl", sample == Sample::byte ? "count_byte_medians"
                                      : has_ten_bits         ? "count_ten_bit_medians"
                                                             : "count_word_medians"},
        {graph, {divide_up(size.width, run_length), size.height}, 0}, {},
        {.sheets = {medians.sheet, levels}, .cost = 100 * run_length});
    return medians.decode(load(graph, medians.sheet));
}

void median(Picture& picture, const Filter& filter) {
    for (size_t index = 0; index < picture.colours.size(); ++index) {
        Channel& channel = picture.colours[index];
        const Size radius{filter.integer("radius") / channel.x.spacing, filter.integer("radius") / channel.y.spacing};
        channel.signal =
            std::max(radius.width, radius.height) > widest_network
                ? median_by_counting(channel.signal, radius, index < picture.tones().size() ? 0.5 : 0)
                : channel.signal.unscaled([&](const Signal& source) { return median_by_network(source, radius); });
    }
}

}  // namespace

std::vector<FilterType> median_filters() {
    return {{.name = "median",
             .summary = "The median of each square, which removes specks",
             .parameters = {Parameter::integer("radius", "In pixels", 1, 0, 64)},
             .apply = median,
             .example = "median=3"}};
}

}  // namespace vidweir
