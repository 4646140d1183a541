#include "pipeline/plan/stage_data.hpp"

#include <fmt/format.h>

#include <bit>

#include "pipeline/graph/graph.hpp"
#include "pipeline/plan/column_taps.hpp"

namespace vidweir {
namespace {

template <class Item>
int index_or_append(std::vector<Item>& items, Item item) {
    const auto index = std::ranges::find(items, item) - items.begin();
    if (index == count_of(items)) {
        items.push_back(std::move(item));
    }
    return static_cast<int>(index);
}

}  // namespace

std::string StageData::declare(std::string_view type, const std::string& expression) {
    const size_t before = declared_.size();
    std::string name = fmt::format("d{}", index_or_append(declared_, expression));
    if (declared_.size() > before) {
        declarations_ += fmt::format("    {} {} = {};\n", type, name, expression);
    }
    return name;
}

std::string StageData::band_entry(BandField field) {
    return fmt::format("band[{}]", index_or_append(fields_, std::move(field)));
}

std::string StageData::integer(int32_t value) {
    scalars_.push_back(value);
    return declare("const int", fmt::format("fixed[{}]", scalars_.size() - 1));
}

std::string StageData::lanes(float value) {
    scalars_.push_back(std::bit_cast<int32_t>(value));
    return declare("const Lanes", fmt::format("as_float(fixed[{}])", scalars_.size() - 1));
}

std::string StageData::band_number(const std::vector<float>& values, bool is_live) {
    BandField field;
    std::ranges::transform(values, std::back_inserter(field.values), std::bit_cast<int32_t, float>);
    // Live weights are not shared, or the code would depend on whether two happen to be equal.
    return declare("const float",
                   fmt::format("as_float({})", is_live ? "*(" + band_run({field}) + ")" : band_entry(field)));
}

std::string StageData::band_integer(std::vector<int32_t> values) {
    return declare("const int", band_entry({BandField::Kind::number, 0, std::move(values)}));
}

std::string StageData::plane(int plane) {
    return fmt::format("plane{0}, stride{0}", index_or_append(planes_, plane));
}

std::array<std::string, 2> StageData::spans(const std::vector<Span>& spans) {
    // A subject that nothing else has keeps the code from depending on which spans happen to be equal.
    const int subject = -1 - count_of(fields_);
    std::array fields{BandField{BandField::Kind::number, subject, {}},
                      BandField{BandField::Kind::number, subject - 1, {}}};
    for (const Span span : spans) {
        fields[0].values.push_back(span.begin);
        fields[1].values.push_back(span.end - span.begin);
    }
    return {declare("const int", band_entry(fields[0])), declare("const int", band_entry(fields[1]))};
}

std::string StageData::floats_row(BandField field) {
    return declare("global float* const", fmt::format("line_at(kept, {})", band_entry(std::move(field))));
}

std::string StageData::plane_row(int plane, std::vector<int32_t> rows) {
    const int index = index_or_append(planes_, plane);
    const std::string row = band_entry({BandField::Kind::number, 0, std::move(rows)});
    return plane < first_output_plane
               ? declare("global const uchar* const",
                         fmt::format("plane{0} + row_offset({1}, stride{0}, moved{0})", index, row))
               : declare("global uchar* const", fmt::format("plane{0} + {1} * stride{0}", index, row));
}

std::string StageData::band_run(const std::vector<BandField>& fields) {
    fields_.append_range(fields);
    return fmt::format("band + {}", fields_.size() - fields.size());
}

std::string StageData::run(std::vector<int32_t> values) {
    runs_.push_back({scalars_.size(), std::move(values)});
    return declare("global const int* const", "fixed + " + integer(0));
}

std::string& StageData::column_pattern(const Resampler& resampler) {
    // Channels that share a table keep more of it in cache, and read it once.
    const auto twin = std::ranges::find_if(
        column_patterns_, [&](const auto& known) { return !resampler.live() && *known.first == resampler; });
    return twin != column_patterns_.end() ? twin->second : column_patterns_[&resampler];
}

std::string StageData::column_weights(const Resampler& resampler, int lanes, const std::string& column) {
    std::string& pattern = column_pattern(resampler);
    if (pattern.empty()) {
        ColumnTaps taps(resampler, lanes);
        const std::string firsts = run(std::move(taps.firsts));
        const std::string starts = run(std::move(taps.starts));
        pattern = fmt::format("{} + {{0}}, (global const float*){} + {}[(uint)({{0}}) / LANES], {}, {}", firsts,
                              run(std::move(taps.weights)), starts, taps.groups, taps.pairing);
    }
    return fmt::format(fmt::runtime(pattern), column);
}

std::string StageData::column_windows(const Resampler& resampler, const std::string& column) {
    std::string& pattern = column_pattern(resampler);
    if (pattern.empty()) {
        ColumnWindows windows(resampler);
        const std::string firsts = run(std::move(windows.firsts));
        const std::string starts = run(std::move(windows.starts));
        pattern = fmt::format("{} + (uint)({{0}}) / 4, {} + {}[(uint)({{0}}) / LANES], {}", firsts,
                              run(std::move(windows.table)), starts, windows.groups);
    }
    return fmt::format(fmt::runtime(pattern), column);
}

std::vector<int32_t> StageData::fixed() const {
    std::vector<int32_t> all = scalars_;
    for (const Run& run : runs_) {
        all.resize(round_up(all.size(), line_length));
        all[run.start_at] = count_of(all);
        all.append_range(run.values);
    }
    return all;
}

}  // namespace vidweir
