#include "pipeline/graph/memory.hpp"

#include <bit>

namespace vidweir {
namespace {

/// The load that the signal is a positive scaling of, if there is one.
const operation::Load* load_behind(const Signal& signal) {
    const NodeId node = signal.scaled().node;
    return signal.graph()[node].as<operation::Load>();
}

Stored copied(const Signal& signal, Sheet::Kind kind) {
    const auto [node, gain, offset] = signal.scaled();
    const SheetId sheet = signal.graph().add_sheet({signal.size(), exact_sample_for(signal), kind});
    store({signal.graph(), node}, sheet);
    return {sheet, gain, offset};
}

}  // namespace

Signal load(Graph& graph, SheetId sheet) {
    return {graph, graph.add(operation::Load{{sheet}, graph.sheet(sheet).sample}, {}, graph.sheet(sheet).size)};
}

void store(const Signal& signal, SheetId sheet) {
    const Sample sample = signal.graph().sheet(sheet).sample;
    signal.graph().add(operation::Store{sheet, sample, 8 * bytes_of(sample)}, {signal.node()}, signal.size());
}

Sample exact_sample_for(const Signal& signal) {
    const operation::Load* load = load_behind(signal);
    return load != nullptr && load->sample != Sample::half ? load->sample : Sample::single;
}

bool is_in_memory(const Signal& signal) {
    const operation::Load* load = load_behind(signal);
    if (load == nullptr || load->component.step != 1) {
        return false;
    }
    // Floats from a file must be vetted first.
    return load->component.plane < first_internal_plane
               ? bytes_of(load->sample) <= 2 && load->sample != Sample::half
               : signal.graph().sheet(load->component.plane).kind != Sheet::Kind::alternating;
}

Stored in_memory(const Signal& signal) {
    if (!is_in_memory(signal)) {
        return copied(signal, Sheet::Kind::scratch);
    }
    const Signal::Scaled scaled = signal.scaled();
    return {load_behind(signal)->component.plane, scaled.gain, scaled.offset};
}

Signal computed_once(const Signal& signal) {
    return signal.is_made_of_loads() ? signal : signal.across_passes();
}

Signal frame_before(const Signal& signal) {
    const Stored stored = copied(signal, Sheet::Kind::alternating);
    return stored.decode(load(signal.graph(), stored.sheet));
}

SheetId table_of(Graph& graph, const Cells& cells) {
    return graph.add_sheet({{count_of(*cells), 1}, Sample::single, Sheet::Kind::table, [cells] { return cells; }});
}

Cells cells_of(std::span<const float> numbers) {
    auto cells = std::make_shared<std::vector<int32_t>>(numbers.size());
    std::ranges::transform(numbers, cells->begin(), std::bit_cast<int32_t, float>);
    return cells;
}

Census::Census(Graph& graph, Size size, int quantities)
    : graph(graph), rows(graph.add_sheet({{16 * quantities, size.height}, Sample::single, Sheet::Kind::cleared})) {}

SheetId Census::fold() const {
    // In two steps, since a GPU is slow at one long loop.
    constexpr int run_length = 24;
    const int width = graph.sheet(rows).size.width;
    const int count = divide_up(graph.sheet(rows).size.height, run_length);
    const SheetId runs = graph.add_sheet({{width, 6 * count}, Sample::single, Sheet::Kind::lasting});
    const SheetId folded = graph.add_sheet({{width, 6}, Sample::single, Sheet::Kind::lasting});
    run({"", "fold_rows"}, Signal(graph, {width, count}, 0), {}, {{runs, rows}, {run_length}});
    run({"", "fold_runs"}, Signal(graph, {width, 1}, 0), {}, {{folded, runs}});
    return folded;
}

}  // namespace vidweir
