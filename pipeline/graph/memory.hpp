#pragma once

#include "pipeline/graph/signal.hpp"

/// What filters use that need more than a few neighbours: whole planes, tables, earlier frames and sums over a frame.
namespace vidweir {

Signal load(Graph& graph, SheetId sheet);
/// Whole-number sheets take the value truncated and clamped.
void store(const Signal& signal, SheetId sheet);

/// A signal as `sample * gain + offset`.
struct Stored {
    SheetId sheet = 0;
    double gain = 1;
    double offset = 0;

    [[nodiscard]] Signal decode(const Signal& samples) const { return samples * gain + offset; }
    [[nodiscard]] double encode(double value) const { return (value - offset) / gain; }
};

/// The smallest that holds the signal's unscaled values exactly.
Sample exact_sample_for(const Signal& signal);
/// Whether it is a scaling of samples that lie side by side in memory, so that `in_memory` costs nothing.
bool is_in_memory(const Signal& signal);
/// For snippets that read it anywhere. They run in a later pass, unless it is in memory already.
Stored in_memory(const Signal& signal);
/// The same values, for readers in several passes, which would else each compute them.
Signal computed_once(const Signal& signal);
/// What the signal was in the frame before. In the first frame it means nothing.
Signal frame_before(const Signal& signal);

/// A table of one row.
SheetId table_of(Graph& graph, const Cells& cells);
Cells cells_of(std::span<const float> numbers);

/// Sums and maxima over a frame of `size`. Snippets put whole numbers from 0 up into `rows` with `add_to` and
/// `raise_to`. Snippets that come after `fold` get the results with `summary_of`; see kernels/sheets.cl.
struct Census {
    Census(Graph& graph, Size size, int quantities);
    [[nodiscard]] SheetId fold() const;

    Graph& graph;
    SheetId rows;
};

}  // namespace vidweir
