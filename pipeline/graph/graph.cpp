#include "pipeline/graph/graph.hpp"

#include <cstdlib>

namespace vidweir {

Span Span::within(int size, Border border) const {
    Span needed{std::max(begin, 0), std::min(end, size)};
    for (const Span beyond : {Span{begin, std::min(end, 0)}, {std::max(begin, size), end}}) {
        for (int position = beyond.begin; position < beyond.end; ++position) {
            // A row is extended on the side whose edge was computed.
            const int edge = position < 0 ? 0 : size - 1;
            const int source = inside(position, size, border);
            needed = needed.joined({std::min(edge, source), std::max(edge, source) + 1});
        }
    }
    return needed;
}

std::optional<Axis> Node::moves_along() const {
    if (const auto* shift = as<operation::Shift>()) {
        return shift->axis;
    }
    if (const auto* resample = as<operation::Resample>()) {
        return resample->axis;
    }
    return std::nullopt;
}

std::vector<SheetId> Node::sheets() const {
    if (const auto* call = as<operation::Call>(); call != nullptr && call->extras) {
        return call->extras->sheets;
    }
    if (const auto* load = as<operation::Load>()) {
        return {load->component.plane};
    }
    if (const auto* transform = as<operation::Transform>()) {
        return {transform->sheet};
    }
    const auto* store = as<operation::Store>();
    return store != nullptr ? std::vector{store->plane} : std::vector<SheetId>{};
}

std::vector<SheetId> Node::sheets_written() const {
    std::vector<SheetId> written = sheets();
    const bool writes = is_routine() || as<operation::Store>() != nullptr;
    written.resize(gives(operation::Call::Gives::nothing) ? as<operation::Call>()->extras->written : writes ? 1 : 0);
    return written;
}

Span Node::columns_read(Span columns) const {
    if (as<operation::Interleave>() != nullptr) {
        return {columns.begin / 2, divide_up(columns.end, 2)};
    }
    if (const auto* decimate = as<operation::Decimate>()) {
        return {2 * columns.begin + decimate->phase, 2 * columns.end - 1 + decimate->phase};
    }
    if (moves_along() != Axis::x) {
        return columns;
    }
    if (const auto* shift = as<operation::Shift>()) {
        return {columns.begin + shift->offset, columns.end + shift->offset};
    }
    const Resampler& resampler = *as<operation::Resample>()->resampler;
    Span read;
    for (int x = columns.begin; x < columns.end; ++x) {
        // The padding of the taps may lie on either side.
        const int padded = round_up(resampler.taps(), tap_group);
        read = read.joined({resampler.first(x) + resampler.taps() - padded, resampler.first(x) + padded});
    }
    return read;
}

Span Node::rows_read(Span rows, int height) const {
    if (moves_along() != Axis::y) {
        return rows;
    }
    if (const auto* shift = as<operation::Shift>()) {
        return Span{rows.begin + shift->offset, rows.end + shift->offset}.within(height, shift->border);
    }
    const Resampler& resampler = *as<operation::Resample>()->resampler;
    Span read;
    for (int y = rows.begin; y < rows.end; ++y) {
        read = read.joined({resampler.first(y), resampler.first(y) + resampler.taps()});
    }
    return read.within(height, resampler.border());
}

NodeId Graph::add(Operation operation, std::vector<NodeId> inputs, Size size) {
    Node node{std::move(operation), std::move(inputs), size};
    for (const NodeId input : node.inputs) {
        node.pass = std::max(node.pass, nodes_[input].pass);
        node.reach = std::max(node.reach, nodes_[input].reach);
    }
    for (const SheetId id : node.sheets()) {
        node.pass = std::max(node.pass, sheets_[id].pass);
    }
    // A routine's reads count too, so that the next may write over what it has read.
    for (const SheetId id : node.is_routine() ? node.sheets() : node.sheets_written()) {
        if (Sheet& sheet = sheets_[id];
            id >= first_internal_plane && sheet.kind != Sheet::Kind::alternating &&
            (sheet.kind != Sheet::Kind::table || node.as<operation::Transform>() != nullptr)) {
            sheet.pass = node.pass + 1;
        }
    }
    if (node.moves_along() == Axis::y) {
        if (const auto* shift = node.as<operation::Shift>()) {
            node.reach += shift->live ? 0 : std::abs(shift->offset);
        } else {
            const Resampler& resampler = *node.as<operation::Resample>()->resampler;
            node.reach =
                divide_up((node.reach + resampler.taps() / 2) * resampler.period(), std::abs(resampler.advance()));
        }
    }
    nodes_.push_back(std::move(node));
    return this->size() - 1;
}

NodeId Graph::with_border(NodeId node, Border border) {
    if (nodes_[node].border.value_or(border) != border) {
        node = add(operation::Sum{{1.0}}, {node}, nodes_[node].size);
    }
    nodes_[node].border = border;
    return node;
}

NodeId Graph::across_passes(NodeId node) {
    if (nodes_[node].as<operation::Load>() != nullptr) {
        return node;
    }
    const SheetId sheet = add_sheet({nodes_[node].size});
    add(operation::Store{sheet, Sample::single, 32}, {node}, nodes_[node].size);
    return add(operation::Load{{sheet}, Sample::single}, {}, nodes_[node].size);
}

SheetId Graph::add_sheet(Sheet sheet) {
    sheets_.push_back(std::move(sheet));
    return count_of(sheets_) - 1;
}

}  // namespace vidweir
