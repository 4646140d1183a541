#pragma once

#include <array>
#include <functional>
#include <map>

#include "pipeline/graph/graph.hpp"

namespace vidweir {

/// One channel, as a weighted sum of nodes plus a constant. Sums and scalings stay symbolic until a node is needed,
/// so range and matrix conversions collapse into one step, and a round trip into none.
class Signal {
public:
    Signal(Graph& graph, NodeId node);
    Signal(Graph& graph, Size size, double constant);

    [[nodiscard]] Graph& graph() const { return *graph_; }
    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] bool is_constant() const { return terms_.empty(); }
    [[nodiscard]] bool is_made_of_loads() const;
    /// Rows above and below that one of its rows depends on within the pass.
    [[nodiscard]] int reach() const;
    /// The node that it equals as it stands, if there is one.
    [[nodiscard]] std::optional<NodeId> plain_node() const;
    /// A node with its values.
    [[nodiscard]] NodeId node() const;

    Signal operator+(const Signal& other) const;
    Signal operator-(const Signal& other) const { return *this + other * -1; }
    Signal operator+(double addend) const;
    Signal operator-(double subtrahend) const { return *this + -subtrahend; }
    Signal operator*(double factor) const;
    Signal operator/(double divisor) const { return *this * (1 / divisor); }

    /// The same signal as `node * gain + offset`, with a positive gain.
    struct Scaled {
        NodeId node = 0;
        double gain = 1;
        double offset = 0;
    };
    [[nodiscard]] Scaled scaled() const;

    /// Applies a filter that commutes with a positive gain and an offset (a blur, a maximum) to the unscaled values,
    /// which leaves the scaling to merge with the next one.
    [[nodiscard]] Signal unscaled(const std::function<Signal(const Signal&)>& filter) const;

    /// Applies a linear filter whose weights sum to 1 to each node of the sum.
    [[nodiscard]] Signal termwise(Size size, const std::function<Signal(const Signal&)>& filter) const;

    /// The value at (x + dx, y + dy).
    [[nodiscard]] Signal at(int dx, int dy, Border border = Border::reflect) const;
    /// The `size` samples from (x, y) on, whose position may change without compiling.
    [[nodiscard]] Signal region(int x, int y, Size size, Border border = Border::nearest) const;
    [[nodiscard]] Signal resampled(Axis axis, const std::shared_ptr<const Resampler>& resampler) const;
    /// Every other column, from `phase` on; the last is repeated if the width is odd.
    [[nodiscard]] Signal alternate_columns(int phase) const;
    /// Ends the pass here, so that what follows does not compute these values again.
    [[nodiscard]] Signal across_passes() const;

    /// A number, on this signal's grid, that can change without compiling.
    [[nodiscard]] Signal live(double value) const;
    [[nodiscard]] Signal constant(double value) const { return {*graph_, size_, value}; }
    [[nodiscard]] Signal coordinate(Axis axis) const;

private:
    Graph* graph_;
    Size size_;
    std::map<NodeId, double> terms_;
    double constant_ = 0;
};

/// A snippet applied at each position. The arguments share a grid. See `Call::for_now`.
Signal call(Snippet snippet, const std::vector<Signal>& arguments, std::optional<Affine> for_now = {});
/// The same at each position of `grid`, for a snippet that takes more than lanes.
Signal call(Snippet snippet, const Signal& grid, const std::vector<Signal>& arguments, Extras extras);
/// For a snippet that gives a `Triple`.
std::array<Signal, 3> call_for_three(Snippet snippet, const std::vector<Signal>& arguments,
                                     std::optional<Extras> extras = {});
/// For a routine: a snippet that writes sheets and gives nothing. It is called once for each position of `grid`.
void run(Snippet snippet, const Signal& grid, const std::vector<Signal>& arguments, Extras extras);

}  // namespace vidweir
