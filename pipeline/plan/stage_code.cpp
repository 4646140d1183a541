#include "pipeline/plan/stage_code.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <ranges>

#include "pipeline/plan/call_code.hpp"
#include "pipeline/plan/column_taps.hpp"
#include "pipeline/plan/listing.hpp"
#include "pipeline/plan/prefetches.hpp"

namespace vidweir {
namespace {

using Value = Listing::Value;
/// A pattern and its operands.
using Statement = std::pair<std::string, std::vector<Value>>;
/// A row for each band.
using Rows = std::vector<int32_t>;

/// Where a value is wanted: in some row of each band, and in one of the vectors that a turn of the loop covers at its
/// node. Equal rows are one object, which is how the rows of a band come to share their reads.
struct Place {
    const Rows* rows = nullptr;
    int vector = 0;
    int vectors = 1;
    /// If set, the one column that stands in for those.
    const std::string* column = nullptr;
    auto operator<=>(const Place&) const = default;
};

std::string literal(double value) {
    return fmt::format("{:#}f", static_cast<float>(value));
}

std::string operand_list(size_t count) {
    return fmt::format("{}", fmt::join(std::vector<std::string_view>(count, "{}"), ", "));
}

std::string_view name_of(Sample sample) {
    constexpr std::array names{"byte", "word", "half", "single"};
    return names.at(std::to_underlying(sample));
}

std::string_view name_of(Border border) {
    constexpr std::array names{"BORDER_REFLECT", "BORDER_NEAREST", "BORDER_WRAP"};
    return names.at(std::to_underlying(border));
}

class StageWriter {
public:
    StageWriter(const Graph& graph, const SheetPlaces& places, const Stage& stage, const LaneType& lanes)
        : graph_(graph), stage_(stage), lanes_(lanes), calls_(graph, places, stage, lanes.count, code_.data) {}

    StageCode write(const std::map<NodeId, Margins>& margins) {
        std::string after;
        std::vector<Statement> statements;
        for (int vector = 0; vector < stage_.vectors; ++vector) {
            // A row past the last is written onto the last, so the true one must come after it.
            for (int row = stage_.rows - 1; row >= 0; --row) {
                for (const NodeId root : stage_.roots) {
                    const int rows = stage_.rows_of(graph_[root]);
                    if (row < rows) {
                        const Place place{intern([&](int band) { return band * rows + row; }), vector, stage_.vectors};
                        statements.push_back(output(root, place));
                        after += vector == 0 && margins.contains(root) ? extension(root, place, margins.at(root)) : "";
                    }
                }
            }
            if (lanes_.count > 1 || vector + 1 == stage_.vectors) {
                emit(std::exchange(statements, {}));
            }
        }
        if (lanes_.count > 1) {
            prefetches_.write(data(), listing_);
        }
        const std::string loop = calls_.loop(listing_.text());
        code_.function =
            fmt::format("(STAGE_PARAMETERS{}) {{\n{}{}{}}}\n", plane_parameters(), data().declarations(), loop, after);
        return std::move(code_);
    }

private:
    StageData& data() { return code_.data; }

    void emit(const std::vector<Statement>& statements) {
        // A GPU's compiler moves no read above a store, and would wait for memory again after each.
        if (lanes_.count == 1) {
            for (const Value operand : statements | std::views::values | std::views::join) {
                listing_.hasten(operand, {graph_.size(), 0});
            }
        }
        for (const auto& [pattern, operands] : statements) {
            listing_.statement(pattern, operands);
        }
    }

    std::string plane_parameters() {
        std::string text;
        for (int index = 0; index < count_of(data().planes()); ++index) {
            const bool is_input = data().planes()[index] < first_output_plane;
            text += is_input
                        ? fmt::format(", global const uchar* restrict plane{0}, long stride{0}, long2 moved{0}", index)
                        : fmt::format(", global uchar* plane{0}, long stride{0}", index);
        }
        return text;
    }

    std::string plane_row(int plane, int cell_bytes, NodeId id, const Place& place, const std::string& x) {
        const Rows rows = clamped(place, id);
        prefetches_.note(plane, {x, cell_bytes, place.vectors * lanes_.count}, rows);
        return data().plane_row(plane, rows);
    }

    template <class Function>
    std::vector<std::invoke_result_t<Function, int>> for_each_band(const Function& function) const {
        std::vector<std::invoke_result_t<Function, int>> values(stage_.bands());
        for (int band = 0; band < count_of(values); ++band) {
            values[band] = function(band);
        }
        return values;
    }

    template <class Function>
    const Rows* intern(const Function& row_of_band) {
        return &*interned_.insert(for_each_band(row_of_band)).first;
    }

    [[nodiscard]] Rows clamped(const Place& place, NodeId id) const {
        return for_each_band([&](int band) { return std::min((*place.rows)[band], graph_[id].size.height - 1); });
    }

    [[nodiscard]] std::string column(const Place& place) const {
        if (place.column != nullptr) {
            return *place.column;
        }
        std::string x = "x";
        if (place.vectors != stage_.vectors) {
            x = place.vectors > stage_.vectors ? fmt::format("x * {}", place.vectors / stage_.vectors) : "(x >> 1)";
        }
        return place.vector == 0 ? x : fmt::format("{} + {}", x, place.vector * lanes_.count);
    }

    /// The name of a node's number that is the same wherever the node is wanted.
    template <class Declare>
    const std::string& once(NodeId id, char purpose, const Declare& declare) {
        std::string& name = declared_[{id, purpose}];
        if (name.empty()) {
            name = declare();
        }
        return name;
    }

    const std::string& width_of(NodeId id) {
        return once(id, 'w', [&] { return data().integer(graph_[id].size.width); });
    }

    std::string kept_row(BandField::Kind kind, NodeId id, const Place& place) {
        return data().floats_row({kind, id, clamped(place, id)});
    }

    Statement output(NodeId root, const Place& place) {
        if (graph_[root].is_routine()) {
            return call_at(root, place);
        }
        const auto* store = graph_[root].as<operation::Store>();
        if (store == nullptr) {
            return {fmt::format("write_row({}, {}, {{}})", kept_row(BandField::Kind::kept_write, root, place),
                                column(place)),
                    {compute(root, place)}};
        }
        std::vector<Value> samples = inputs_of(root, place);
        for (size_t index = 0; index < samples.size() && lanes_.is_fixed_point(); ++index) {
            samples[index] = listing_.add(fmt::format("{{}} >> (short){}", lanes_.point_of(graph_[root].inputs[index])),
                                          {samples[index]});
        }
        const bool is_internal = store->plane >= first_internal_plane;
        std::string row = is_internal ? calls_.row_of(store->plane, clamped(place, root), true)
                                      : data().plane_row(store->plane, clamped(place, root));
        if (is_internal && store->sample == Sample::single) {
            return {fmt::format("write_row({}, {}, {{}})", row, column(place)), samples};
        }
        row.insert(0, is_internal ? "(global uchar*)" : "");
        return {fmt::format("store_{}_{}({}, {}, {}, {}, {}, {})", name_of(store->sample), samples.size(), row,
                            column(place), width_of(root), store->depth, store->shift, operand_list(samples.size())),
                samples};
    }

    std::string extension(NodeId root, const Place& place, Margins margins) {
        const std::optional<Border> border = graph_[root].border;
        if (!border) {
            return {};
        }
        const std::string row = kept_row(BandField::Kind::kept_write, root, place);
        const std::string width = width_of(root);
        const std::string left = once(root, 'l', [&] { return data().integer(margins.left); });
        const std::string right = once(root, 'r', [&] { return data().integer(margins.right); });
        return fmt::format("    extend_row({}, begin, end, {}, {}, {}, {});\n", row, width, left, right,
                           name_of(*border));
    }

    /// A kept node or a load, at any column.
    Value read(NodeId id, const Place& place, const std::string& x) {
        if (stage_.sources.contains(id)) {
            return listing_.add(fmt::format("read_row({}, {})", kept_row(BandField::Kind::kept_read, id, place), x));
        }
        const auto& [component, sample, bits] = *graph_[id].as<operation::Load>();
        const bool is_internal = component.plane >= first_internal_plane;
        std::string row = is_internal ? calls_.row_of(component.plane, clamped(place, id), false)
                                      : plane_row(component.plane, component.step * bytes_of(sample), id, place, x);
        if (is_internal && sample == Sample::single) {
            return listing_.add(fmt::format("read_row({}, {})", row, x));
        }
        row.insert(0, is_internal ? "(global uchar*)" : "");
        const std::string samples =
            fmt::format("load_{}_{}({}, {}, {})", name_of(sample), component.step, row, x, component.index);
        const bool needs_point = lanes_.is_fixed_point() && sample == Sample::word;
        return listing_.add(needs_point ? fmt::format("with_point({}, {})", samples, lanes_.point_of(id)) : samples);
    }

    Value value(NodeId id, const Place& place) {
        if (const auto known = known_.find({id, place}); known != known_.end()) {
            return known->second;
        }
        const Value result = stage_.sources.contains(id) ? read(id, place, column(place)) : compute(id, place);
        return known_[{id, place}] = result;
    }

    Value compute(NodeId id, const Place& place) {
        return std::visit([&](const auto& operation) { return compute(operation, id, place); }, graph_[id].operation);
    }

    std::vector<Value> inputs_of(NodeId id, const Place& place) {
        std::vector<Value> values;
        for (const NodeId input : graph_[id].inputs) {
            values.push_back(value(input, place));
        }
        return values;
    }

    [[nodiscard]] bool reads_other_rows(NodeId id) const {
        return std::ranges::any_of(graph_[id].inputs, [&](NodeId input) {
            return graph_[input].as<operation::Shift>() != nullptr && graph_[input].moves_along() == Axis::y;
        });
    }

    /// What a weight from `input` to `id` must be multiplied by, for the binary points that the two have.
    [[nodiscard]] double rescaling(NodeId input, NodeId id) const {
        return std::ldexp(1.0, lanes_.point_of(id) - lanes_.point_of(input));
    }

    Value add_term(std::optional<Value> sum, Value term, const std::string& weight) {
        return sum ? listing_.add("add_weighed({}, {}, " + weight + ")", {*sum, term})
                   : listing_.add("weigh({}, " + weight + ")", {term});
    }

    Value compute(const operation::Load& /*load*/, NodeId id, const Place& place) {
        return read(id, place, column(place));
    }

    static Value compute(const std::variant<operation::Store, operation::Transform>& /*root*/, NodeId /*id*/,
                         const Place& /*place*/) {
        throw std::logic_error("a store or a transform has no value");
    }

    Value compute(const operation::Sum& sum, NodeId id, const Place& place) {
        const std::vector<Value> terms = inputs_of(id, place);
        std::optional<Value> total;
        if (sum.constant != 0 || terms.empty()) {
            total = listing_.add(fmt::format("splat({})", literal(std::ldexp(sum.constant, lanes_.point_of(id)))));
        }
        // The latest terms tend to be chroma, whose part of the sum the rows of a band share.
        std::vector<int> order(terms.size());
        std::ranges::iota(order | std::views::reverse, 0);
        // Without a constant, a term of weight 1 is a free start.
        std::ranges::stable_partition(order, [&](int index) { return !total && sum.weights[index] == 1; });
        for (const int index : order) {
            total =
                add_term(total, terms[index], literal(sum.weights[index] * rescaling(graph_[id].inputs[index], id)));
        }
        return total.value();
    }

    Statement call_at(NodeId id, const Place& place) {
        const auto& call = *graph_[id].as<operation::Call>();
        if (!call.snippet.file.empty()) {
            code_.files.emplace(call.snippet.file, call.snippet.text);
        }
        std::vector<Value> operands = inputs_of(id, place);
        if (call.extras && call.extras->region) {
            operands.push_back(operands.front());
        }
        const Rows rows = call.extras ? clamped(place, id) : Rows{};
        return {calls_.pattern(id, {rows, column(place), place.vectors}), operands};
    }

    Value compute(const operation::Part& part, NodeId id, const Place& place) {
        constexpr std::array names{"{}.first", "{}.second", "{}.third"};
        return listing_.add(names.at(part.index), inputs_of(id, place));
    }

    Value compute(const operation::Call& call, NodeId id, const Place& place) {
        const auto [pattern, operands] = call_at(id, place);
        const Value result =
            listing_.add(pattern, operands, call.gives == operation::Call::Gives::triple ? "Triple" : "Lanes");
        if (reads_other_rows(id)) {
            listing_.hasten(result, {id, 0});
        }
        return result;
    }

    Value compute(const operation::Live& live, NodeId id, const Place& /*place*/) {
        if (lanes_.is_fixed_point()) {
            return listing_.add("(short)" + once(id, 'v', [&] { return data().integer(lanes_.lives.at(id)); }));
        }
        return listing_.add(once(id, 'v', [&] { return data().lanes(live.value); }));
    }

    Value compute(const operation::Coordinate& coordinate, NodeId /*id*/, const Place& place) {
        if (coordinate.axis == Axis::x) {
            return listing_.add(fmt::format("columns_from({})", column(place)));
        }
        const std::string row = data().band_number({place.rows->begin(), place.rows->end()});
        return listing_.add(lanes_.is_fixed_point() ? "(short)" + row : row);
    }

    Value compute(const operation::Shift& shift, NodeId id, const Place& place) {
        const NodeId input = graph_[id].inputs[0];
        const Node& source = graph_[input];
        if (shift.axis == Axis::y) {
            Place moved = place;
            moved.rows = intern(
                [&](int band) { return inside((*place.rows)[band] + shift.offset, source.size.height, shift.border); });
            return value(input, moved);
        }
        // Counted from the first vector, so that those which meet the same column share it.
        const Place first{place.rows, 0, place.vectors};
        const int offset = place.vector * lanes_.count + (shift.live ? 0 : shift.offset);
        std::string x = column(first);
        x += offset != 0 ? fmt::format(" + {}", offset) : "";
        x += shift.live ? " + " + once(id, 'v', [&] { return data().integer(shift.offset); }) : "";
        const bool is_wider = graph_[id].size.width > source.size.width;
        if (source.border && (shift.offset != 0 || is_wider)) {
            x = fmt::format("column({}, {}, {})", x, width_of(input), name_of(*source.border));
        }
        if (stage_.sources.contains(input) || source.as<operation::Load>() != nullptr) {
            return read(input, place, x);
        }
        return value(
            input, offset == 0 && !is_wider ? first : Place{place.rows, 0, place.vectors, &*columns_.insert(x).first});
    }

    Value compute(const operation::Resample& resample, NodeId id, const Place& place) {
        const Resampler& resampler = *resample.resampler;
        const NodeId input = graph_[id].inputs[0];
        if (resample.axis == Axis::y) {
            return resampler.taps() > most_unrolled_taps ? weigh_rows_in_loop(resampler, input, place)
                                                         : weigh_rows(resampler, id, place);
        }
        const std::string row = kept_row(BandField::Kind::kept_read, input, place);
        if (lanes_.is_fixed_point()) {
            const int bits = ColumnWindows::bits_for(resampler) + lanes_.point_of(input) - lanes_.point_of(id);
            return listing_.add(
                fmt::format("weigh_columns({}, {}, {})", row, data().column_windows(resampler, column(place)), bits));
        }
        const std::string weights = data().column_weights(resampler, lanes_.count, column(place));
        return listing_.add(
            fmt::format("weigh_columns({}, {}, {}, {})", row, weights, width_of(input), name_of(resampler.border())));
    }

    [[nodiscard]] auto tap_rows(const Resampler& resampler, NodeId input, const Place& place, int tap) const {
        return [&, tap, height = graph_[input].size.height](int band) {
            return inside(resampler.first((*place.rows)[band]) + tap, height, resampler.border());
        };
    }

    [[nodiscard]] std::vector<float> tap_weights(const Resampler& resampler, const Place& place, int tap) const {
        return for_each_band(
            [&](int band) { return tap < resampler.taps() ? resampler.weights((*place.rows)[band])[tap] : 0.0F; });
    }

    Value weigh_rows(const Resampler& resampler, NodeId id, const Place& place) {
        const NodeId input = graph_[id].inputs[0];
        std::optional<Value> total;
        for (int tap = 0; tap < resampler.taps(); ++tap) {
            std::vector<float> weights = tap_weights(resampler, place, tap);
            for (float& weight : weights) {
                weight *= graph_[id].as<operation::Resample>()->gain * static_cast<float>(rescaling(input, id));
            }
            const bool is_fixed = !resampler.live() && std::ranges::count(weights, weights[0]) == count_of(weights);
            if (is_fixed && weights[0] == 0) {
                continue;
            }
            const Value term =
                value(input, {intern(tap_rows(resampler, input, place, tap)), place.vector, place.vectors});
            std::string weight = is_fixed ? literal(weights[0]) : data().band_number(weights, resampler.live());
            if (lanes_.is_fixed_point() && !is_fixed &&
                std::ranges::all_of(weights, [](float it) { return std::abs(it) < 0.9999F; })) {
                weight = fmt::format("fractional({})", weight);
            }
            total = add_term(total, term, weight);
            if (resampler.taps() > 2) {
                listing_.hasten(*total, {id, resampler.first(place.rows->front()) + tap});
            }
        }
        return total.value();
    }

    Value weigh_rows_in_loop(const Resampler& resampler, NodeId input, const Place& place) {
        std::vector<BandField> fields;
        for (int tap = 0; tap < round_up(resampler.taps(), tap_group); ++tap) {
            fields.push_back({BandField::Kind::kept_read, input,
                              for_each_band(tap_rows(resampler, input, place, std::min(tap, resampler.taps() - 1)))});
            std::ranges::transform(tap_weights(resampler, place, tap), std::back_inserter(fields.emplace_back().values),
                                   std::bit_cast<int32_t, float>);
        }
        const int groups = divide_up(resampler.taps(), tap_group);
        const std::string taps = data().band_run(fields);
        return listing_.add(fmt::format("weigh_rows(kept, {}, {}, {})", taps, data().integer(groups), column(place)));
    }

    Value compute(const operation::Interleave& /*interleave*/, NodeId id, const Place& place) {
        std::vector<Value> halves = inputs_of(id, {place.rows, place.vector / 2, place.vectors / 2});
        for (size_t index = 0; index < halves.size() && lanes_.is_fixed_point(); ++index) {
            halves[index] = add_term({}, halves[index], literal(rescaling(graph_[id].inputs[index], id)));
        }
        return listing_.add(place.vector % 2 == 0 ? "interleave_low({}, {})" : "interleave_high({}, {})", halves);
    }

    Value compute(const operation::Decimate& decimate, NodeId id, const Place& place) {
        const NodeId input = graph_[id].inputs[0];
        return listing_.add(decimate.phase == 0 ? "even_lanes({}, {})" : "odd_lanes({}, {})",
                            {value(input, {place.rows, 2 * place.vector, 2 * place.vectors}),
                             value(input, {place.rows, 2 * place.vector + 1, 2 * place.vectors})});
    }

    const Graph& graph_;
    const Stage& stage_;
    const LaneType& lanes_;
    StageCode code_;
    CallWriter calls_;
    Listing listing_;
    std::set<Rows> interned_;
    std::set<std::string> columns_;
    Prefetches prefetches_;
    std::map<std::pair<NodeId, Place>, Value> known_;
    std::map<std::pair<NodeId, char>, std::string> declared_;
};

}  // namespace

StageCode write_stage(const Graph& graph, const SheetPlaces& places, const Stage& stage,
                      const std::map<NodeId, Margins>& margins, const LaneType& lanes) {
    return StageWriter(graph, places, stage, lanes).write(margins);
}

}  // namespace vidweir
