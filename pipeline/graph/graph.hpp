#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "pipeline/graph/resampler.hpp"
#include "pipeline/graph/sheet.hpp"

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

    bool operator==(const Span&) const = default;
    [[nodiscard]] bool empty() const { return begin >= end; }
    /// The least span that covers both.
    [[nodiscard]] Span joined(Span other) const {
        if (empty() || other.empty()) {
            return empty() ? other : *this;
        }
        return {std::min(begin, other.begin), std::max(end, other.end)};
    }

    [[nodiscard]] bool meets(Span other) const { return std::max(begin, other.begin) < std::min(end, other.end); }

    /// What it needs of [0, size), if it reaches into the borders.
    [[nodiscard]] Span within(int size, Border border) const;
};

/// Kernels take a resampler's taps in groups of this many, padded with weights of 0.
constexpr int tap_group = 4;

struct Snippet {
    /// Its path under kernels/, or nothing if every program has it.
    std::string_view file;
    std::string_view function;
    /// If it is a user's: lines of ours, an empty line, and the file's own text.
    std::string_view text{};
};

/// What a snippet takes after its lanes: a `Sheet` for each of these, the numbers, and its `Place`. None is in the
/// source text.
struct Extras {
    std::vector<SheetId> sheets{};
    std::vector<int> numbers{};
    /// Away from this the snippet is not called, and the result is its first argument.
    std::optional<Rectangle> region{};
    /// For a snippet without a result: how many of the sheets, from the first on, it writes.
    int written = 1;
    /// The work for one position, where a simple filter's is 1.
    int cost = 1;
    /// Whether its result differs from frame to frame, although no input and no sheet does.
    bool follows_time = false;
};

/// What a node computes at each position from its inputs.
namespace operation {

/// The code value of one component.
struct Load {
    Component component;
    Sample sample = Sample::byte;
    /// How many of a word's low bits may be set.
    int bits = 16;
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
    enum class Gives : uint8_t { lanes, triple, nothing };

    Snippet snippet;
    std::optional<Extras> extras{};
    Gives gives = Gives::lanes;
    /// If the live values make it no more than this of its first input, for now.
    std::optional<Affine> for_now{};
};

/// A Fourier transform of a whole sheet, in place. A table is transformed once, after it is filled.
struct Transform {
    SheetId sheet = 0;
    bool is_real = false;
    bool is_inverse = false;
};

/// One of the three results of its input.
struct Part {
    int index = 0;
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
/// Column n is column 2n + phase of the input.
struct Decimate {
    int phase = 0;
};

}  // namespace operation

using Operation = std::variant<operation::Load, operation::Store, operation::Sum, operation::Call, operation::Part,
                               operation::Transform, operation::Live, operation::Coordinate, operation::Shift,
                               operation::Resample, operation::Interleave, operation::Decimate>;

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
    [[nodiscard]] bool calls(const Snippet& snippet) const {
        return as<operation::Call>() != nullptr && as<operation::Call>()->snippet.function == snippet.function;
    }
    [[nodiscard]] bool gives(operation::Call::Gives what) const {
        return as<operation::Call>() != nullptr && as<operation::Call>()->gives == what;
    }
    /// Whether it only writes sheets.
    [[nodiscard]] bool is_routine() const {
        return gives(operation::Call::Gives::nothing) || as<operation::Transform>() != nullptr;
    }
    /// All that it reads or writes, and those that it writes.
    [[nodiscard]] std::vector<SheetId> sheets() const;
    [[nodiscard]] std::vector<SheetId> sheets_written() const;
    /// The axis along which it reads its input at other positions, if it does.
    [[nodiscard]] std::optional<Axis> moves_along() const;
    /// Whether it is its input a fixed number of columns further along.
    [[nodiscard]] bool is_neighbour() const {
        const auto* shift = as<operation::Shift>();
        return shift != nullptr && shift->axis == Axis::x && !shift->live;
    }
    /// The columns of its inputs that these columns of it need, which may lie beyond their edges.
    [[nodiscard]] Span columns_read(Span columns) const;
    /// The same for rows, of an input that has `height` of them.
    [[nodiscard]] Span rows_read(Span rows, int height) const;
};

/// The arithmetic of a whole chain, with nothing about how it is scheduled. Inputs precede their readers.
class Graph {
public:
    NodeId add(Operation operation, std::vector<NodeId> inputs, Size size);

    /// `node`, or a copy of it, whose columns continue as `border` says.
    NodeId with_border(NodeId node, Border border);

    /// The same values, stored whole by one pass and loaded by the next.
    NodeId across_passes(NodeId node);

    SheetId add_sheet(Sheet sheet);
    [[nodiscard]] Sheet& sheet(SheetId id) { return sheets_[id]; }
    [[nodiscard]] const Sheet& sheet(SheetId id) const { return sheets_[id]; }

    [[nodiscard]] bool has_sheet(Sheet::Kind kind) const { return std::ranges::contains(sheets_, kind, &Sheet::kind); }

    [[nodiscard]] const Node& operator[](NodeId node) const { return nodes_[node]; }
    [[nodiscard]] int size() const { return count_of(nodes_); }
    /// If not, all of it is weighted sums and comparisons.
    [[nodiscard]] bool calls_snippets() const {
        return std::ranges::any_of(nodes_, [](const Node& node) {
            return node.as<operation::Call>() != nullptr && !node.as<operation::Call>()->snippet.file.empty();
        });
    }

private:
    std::vector<Node> nodes_;
    std::vector<Sheet> sheets_ = std::vector<Sheet>(first_internal_plane);
};

}  // namespace vidweir
