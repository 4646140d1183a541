#include "pipeline/graph/signal.hpp"

#include <cmath>

namespace vidweir {
namespace {

/// Far below a code value at any depth, and far above the error of folding a few matrices.
constexpr double rounding_error = 1e-10;

NodeId shift(Graph& graph, NodeId node, const operation::Shift& shift, int length) {
    const Size size = graph[node].size;
    if (shift.axis == Axis::x && (shift.offset < 0 || shift.offset + length > size.width)) {
        node = graph.with_border(node, shift.border);
    }
    return graph.add(shift, {node}, resized(size, shift.axis, length));
}

/// One output sample's weighted run, computed at every one of the first `length` source columns.
Signal weighted_run(const Signal& source, const Resampler& resampler, int output, int length) {
    Graph& graph = source.graph();
    Signal sum(graph, {length, source.size().height}, 0);
    int offset = resampler.first(output);
    for (const float weight : resampler.weights(output)) {
        if (weight != 0) {
            sum = sum +
                  Signal(graph, shift(graph, source.node(), {Axis::x, offset, resampler.border()}, length)) * weight;
        }
        ++offset;
    }
    return sum;
}

/// Ratios of 1, 2 and 1/2, which are all that chroma needs, take plain vector reads where others gather.
std::optional<Signal> resample_columns_in_phases(const Signal& source, const Resampler& resampler) {
    const Size size{resampler.size(), source.size().height};
    Graph& graph = source.graph();
    if (resampler.live() || resampler.advance() < 0 || resampler.period() * resampler.advance() > 2 ||
        resampler.taps() > 6) {
        return std::nullopt;
    }
    if (resampler.period() == 2) {
        const int length = divide_up(size.width, 2);
        const NodeId even = weighted_run(source, resampler, 0, length).node();
        const NodeId odd = weighted_run(source, resampler, 1, length).node();
        return Signal(graph, graph.add(operation::Interleave{}, {even, odd}, size));
    }
    if (resampler.advance() == 2 && resampler.first(0) == 0 && resampler.taps() == 2 &&
        source.size().width == 2 * size.width) {
        // Pairs that do not overlap are parted in registers, so that no row need be kept.
        const NodeId pairs = source.node();
        const auto part = [&](int phase) {
            return Signal(graph, graph.add(operation::Decimate{phase}, {pairs}, size)) * resampler.weights(0)[phase];
        };
        return Signal(graph, (part(0) + part(1)).node());
    }
    if (resampler.advance() == 2) {
        return weighted_run(source, resampler, 0, 2 * size.width - 1).unscaled([&](const Signal& run) {
            return Signal(graph, graph.add(operation::Decimate{}, {run.node()}, size));
        });
    }
    return weighted_run(source, resampler, 0, size.width);
}

Signal add_call(operation::Call call, const Signal& grid, const std::vector<Signal>& arguments) {
    std::vector<NodeId> inputs;
    inputs.reserve(arguments.size());
    for (const Signal& argument : arguments) {
        inputs.push_back(argument.node());
    }
    return {grid.graph(), grid.graph().add(std::move(call), std::move(inputs), grid.size())};
}

}  // namespace

Signal::Signal(Graph& graph, NodeId node) : graph_(&graph), size_(graph[node].size), terms_{{node, 1.0}} {}

Signal::Signal(Graph& graph, Size size, double constant) : graph_(&graph), size_(size), constant_(constant) {}

bool Signal::is_made_of_loads() const {
    return std::ranges::all_of(
        terms_, [&](const auto& term) { return (*graph_)[term.first].template as<operation::Load>() != nullptr; });
}

int Signal::reach() const {
    int rows = 0;
    for (const auto& [node, weight] : terms_) {
        rows = std::max(rows, (*graph_)[node].reach);
    }
    return rows;
}

std::optional<NodeId> Signal::plain_node() const {
    if (terms_.size() == 1 && std::abs(terms_.begin()->second - 1) < rounding_error &&
        std::abs(constant_) < rounding_error) {
        return terms_.begin()->first;
    }
    return std::nullopt;
}

NodeId Signal::node() const {
    if (const auto plain = plain_node()) {
        return *plain;
    }
    operation::Sum sum{{}, std::abs(constant_) < rounding_error ? 0 : constant_};
    std::vector<NodeId> inputs;
    for (const auto& [node, weight] : terms_) {
        inputs.push_back(node);
        sum.weights.push_back(std::abs(weight - 1) < rounding_error ? 1 : weight);
    }
    return graph_->add(std::move(sum), std::move(inputs), size_);
}

Signal Signal::operator+(const Signal& other) const {
    Signal sum = *this + other.constant_;
    for (const auto& [node, weight] : other.terms_) {
        sum.terms_[node] += weight;
        if (std::abs(sum.terms_[node]) < rounding_error * std::abs(weight)) {
            sum.terms_.erase(node);
        }
    }
    return sum;
}

Signal Signal::operator+(double addend) const {
    Signal sum = *this;
    sum.constant_ += addend;
    return sum;
}

Signal Signal::operator*(double factor) const {
    Signal product = constant(constant_ * factor);
    if (factor != 0) {
        for (const auto& [node, weight] : terms_) {
            product.terms_[node] = weight * factor;
        }
    }
    return product;
}

Signal::Scaled Signal::scaled() const {
    // Dividing by the first weight spares its multiplication.
    const double gain = is_constant() ? 1 : std::abs(terms_.begin()->second);
    return {((*this - constant_) / gain).node(), gain, constant_};
}

Signal Signal::unscaled(const std::function<Signal(const Signal&)>& filter) const {
    if (is_constant()) {
        return *this;
    }
    const auto [node, gain, offset] = scaled();
    return filter(Signal(*graph_, node)) * gain + offset;
}

Signal Signal::termwise(Size size, const std::function<Signal(const Signal&)>& filter) const {
    Signal sum(*graph_, size, constant_);
    for (const auto& [node, weight] : terms_) {
        sum = sum + filter(Signal(*graph_, node)) * weight;
    }
    return sum;
}

Signal Signal::at(int dx, int dy, Border border) const {
    return unscaled([&](const Signal& source) {
        NodeId moved = source.node();
        if (dx != 0) {
            moved = shift(*graph_, moved, {Axis::x, dx, border}, size_.width);
        }
        if (dy != 0) {
            moved = shift(*graph_, moved, {Axis::y, dy, border}, size_.height);
        }
        return Signal(*graph_, moved);
    });
}

Signal Signal::region(int x, int y, Size size, Border border) const {
    return termwise(size, [&](const Signal& source) {
        NodeId moved = source.node();
        if (x != 0 || size.width != size_.width) {
            moved = shift(*graph_, moved, {Axis::x, x, border, true}, size.width);
        }
        if (y != 0 || size.height != size_.height) {
            moved = shift(*graph_, moved, {Axis::y, y, border, true}, size.height);
        }
        return Signal(*graph_, moved);
    });
}

Signal Signal::resampled(Axis axis, const std::shared_ptr<const Resampler>& resampler) const {
    const Size size = resized(size_, axis, resampler->size());
    const auto resample = [&](const Signal& source) {
        NodeId node = source.node();
        if (axis == Axis::x) {
            if (auto phased = resample_columns_in_phases(source, *resampler)) {
                return *phased;
            }
            node = graph_->with_border(node, resampler->border());
        }
        const auto weights = resampler->weights(0);
        if (axis == Axis::y && !resampler->live() && resampler->period() == 1 && resampler->taps() == 2 &&
            weights[0] == weights[1]) {
            // A mean of two rows is a sum, whose halving merges with the next scaling.
            return Signal(*graph_, graph_->add(operation::Resample{axis, resampler, 2}, {node}, size)) / 2;
        }
        return Signal(*graph_, graph_->add(operation::Resample{axis, resampler}, {node}, size));
    };
    // Averaging two rows of R, G and B before the matrix lets U and V share the work, and halves the matrix's.
    if (is_constant() || (is_made_of_loads() && axis == Axis::y && resampler->taps() <= resampler->advance())) {
        return termwise(size, resample);
    }
    return unscaled(resample);
}

Signal Signal::alternate_columns(int phase) const {
    const Window nearest{0, [](double) { return 1.0; }};
    return resampled(
        Axis::x, std::make_shared<Resampler>(divide_up(size_.width, 2), Placement{2, phase}, nearest, Border::nearest));
}

Signal Signal::across_passes() const {
    return unscaled([&](const Signal& source) { return Signal(*graph_, graph_->across_passes(source.node())); });
}

Signal Signal::live(double value) const {
    return {*graph_, graph_->add(operation::Live{static_cast<float>(value)}, {}, size_)};
}

Signal Signal::coordinate(Axis axis) const {
    return {*graph_, graph_->add(operation::Coordinate{axis}, {}, size_)};
}

Signal call(Snippet snippet, const std::vector<Signal>& arguments, std::optional<Affine> for_now) {
    return add_call({.snippet = snippet, .for_now = for_now}, arguments.front(), arguments);
}

Signal call(Snippet snippet, const Signal& grid, const std::vector<Signal>& arguments, Extras extras) {
    return add_call({snippet, std::move(extras)}, grid, arguments);
}

std::array<Signal, 3> call_for_three(Snippet snippet, const std::vector<Signal>& arguments,
                                     std::optional<Extras> extras) {
    const Signal all =
        add_call({snippet, std::move(extras), operation::Call::Gives::triple}, arguments.front(), arguments);
    const auto part = [&](int index) {
        return Signal(all.graph(), all.graph().add(operation::Part{index}, {all.node()}, all.size()));
    };
    return {part(0), part(1), part(2)};
}

void run(Snippet snippet, const Signal& grid, const std::vector<Signal>& arguments, Extras extras) {
    add_call({snippet, std::move(extras), operation::Call::Gives::nothing}, grid, arguments);
}

}  // namespace vidweir
