#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "pipeline/graph/resampler.hpp"
#include "pipeline/video/pixel_format.hpp"

namespace vidweir {

using NodeId = int;

enum class Axis : uint8_t { x, y };

constexpr int along(Size size, Axis axis) {
    return axis == Axis::x ? size.width : size.height;
}

constexpr Size resized(Size size, Axis axis, int length) {
    return axis == Axis::x ? Size{length, size.height} : Size{size.width, length};
}

/// The columns from `begin` up to `end`.
struct Span {
    int begin = 0;
    int end = 0;

    [[nodiscard]] bool empty() const { return begin >= end; }
    /// The least span that covers both.
    [[nodiscard]] Span joined(Span other) const {
        if (empty() || other.empty()) {
            return empty() ? other : *this;
        }
        return {std::min(begin, other.begin), std::max(end, other.end)};
    }
};

/// Kernels take a resampler's taps in groups of this many, padded with weights of 0.
constexpr int tap_group = 4;

/// Planes are numbered: the input's, the output's, then those that carry floats from one pass to the next.
constexpr int first_output_plane = max_planes;
constexpr int first_internal_plane = 2 * max_planes;

/// A function in a file under kernels/.
struct Snippet {
    std::string_view file;
    std::string_view function;
};

/// What a node computes at each position from its inputs.
namespace operation {

/// The code value of one component.
struct Load {
    Component component;
    Sample sample = Sample::byte;
};
/// Writes the inputs as the samples of one cell, truncated and clamped to `depth` bits.
struct Store {
    int plane = 0;
    Sample sample = Sample::byte;
    int depth = 8;
    int shift = 0;
};
/// `constant` plus each input times its weight.
struct Sum {
    std::vector<double> weights;
    double constant = 0;
};
struct Call {
    Snippet snippet;
};
/// A number that reaches the kernel as data, so that changing it compiles nothing.
struct Live {
    float value = 0;
};
struct Coordinate {
    Axis axis = Axis::x;
};
/// The input `offset` samples further along.
struct Shift {
    Axis axis = Axis::x;
    int offset = 0;
    Border border = Border::reflect;
    /// Whether the offset reaches the kernel as data.
    bool live = false;
};
struct Resample {
    Axis axis = Axis::x;
    std::shared_ptr<const Resampler> resampler;
    /// A factor on the weights of a few rows.
    float gain = 1;
};
/// Column 2n is column n of the first input, and column 2n + 1 is that of the second.
struct Interleave {};
/// Column n is column 2n of the input.
struct Decimate {};

}  // namespace operation

using Operation = std::variant<operation::Load, operation::Store, operation::Sum, operation::Call, operation::Live,
                               operation::Coordinate, operation::Shift, operation::Resample, operation::Interleave,
                               operation::Decimate>;

/// One channel of floats over a grid.
struct Node {
    Operation operation;
    std::vector<NodeId> inputs;
    Size size;
    /// The pass that can first compute it.
    int pass = 0;
    /// Rows above and below that one of its rows depends on within the pass.
    int reach = 0;
    /// What its readers expect beyond its left and right edges.
    std::optional<Border> border{};

    template <class Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&operation);
    }
    /// The axis along which it reads its input at other positions, if it does.
    [[nodiscard]] std::optional<Axis> moves_along() const;
    /// The columns of its inputs that these columns of it need, which may lie beyond their edges.
    [[nodiscard]] Span columns_read(Span columns) const;
};

/// The arithmetic of a whole chain, with nothing about how it is scheduled. Inputs precede their readers.
class Graph {
public:
    NodeId add(Operation operation, std::vector<NodeId> inputs, Size size);

    /// `node`, or a copy of it, whose columns continue as `border` says.
    NodeId with_border(NodeId node, Border border);

    /// The same values, stored whole by one pass and loaded by the next.
    NodeId across_passes(NodeId node);

    [[nodiscard]] const Node& operator[](NodeId node) const { return nodes_[node]; }
    [[nodiscard]] int size() const { return count_of(nodes_); }
    /// If not, all of it is weighted sums.
    [[nodiscard]] bool calls_snippets() const {
        return std::ranges::any_of(nodes_, [](const Node& node) { return node.as<operation::Call>() != nullptr; });
    }

private:
    std::vector<Node> nodes_;
    int next_plane_ = first_internal_plane;
};

}  // namespace vidweir
