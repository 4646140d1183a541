#include "pipeline/plan/call_code.hpp"

#include <fmt/format.h>

#include "pipeline/plan/copies.hpp"

namespace vidweir {

std::string CallWriter::pattern(NodeId id, const Site& site) {
    const auto& call = *graph_[id].as<operation::Call>();
    std::vector<std::string> arguments(graph_[id].inputs.size(), "{}");
    if (call.extras) {
        arguments.push_back(fmt::format(fmt::runtime(extras(id)), site.column, data_.band_integer(site.rows)));
    }
    const std::string text = fmt::format("{}({})", call.snippet.function, fmt::join(arguments, ", "));
    return call.extras && call.extras->region ? region_test(*call.extras->region, site) + " ? " + text + " : {}" : text;
}

const std::string& CallWriter::extras(NodeId id) {
    std::string& text = extras_[id];
    if (text.empty()) {
        const Extras& extras = graph_[id].as<operation::Call>()->extras.value();
        for (const SheetId each : extras.sheets) {
            text += sheet(each) + ", ";
        }
        for (const int number : extras.numbers) {
            text += data_.integer(number) + ", ";
        }
        text += "place_at({}, {}, " + data_.integer(graph_[id].size.width) + ", moment)";
    }
    return text;
}

const std::string& CallWriter::sheet(SheetId id) {
    std::string& name = sheets_[id];
    if (name.empty()) {
        const Sheet& sheet = graph_.sheet(id);
        const int plane = sheet.home.value_or(id);
        const std::string top = plane < first_internal_plane ? "" : data_.integer(places_[id].first);
        const std::string memory = top.empty()
                                       ? data_.plane(plane)
                                       : fmt::format("line_at(arena, {}), {}", top, data_.integer(sheet.row_bytes()));
        const std::string width = data_.integer(sheet.size.width);
        name =
            data_.declare("const Sheet", fmt::format("sheet_at({}, {}, {}, {})", memory, width,
                                                     data_.integer(sheet.size.height), static_cast<int>(sheet.sample)));
    }
    return name;
}

std::string CallWriter::row_of(SheetId id, const std::vector<int32_t>& rows, bool is_written) {
    BandField lines{BandField::Kind::number, id, rows};
    for (int32_t& row : lines.values) {
        row = places_[id].line_of(row);
    }
    std::string line = data_.band_entry(std::move(lines));
    if (graph_.sheet(id).kind == Sheet::Kind::alternating) {
        std::string& length = sheets_[id];
        length = length.empty() ? data_.integer(static_cast<int32_t>(places_[id].lines())) : length;
        line += fmt::format(" + ({}moment.x & 1) * {}", is_written ? "" : "~", length);
    }
    return data_.declare("global float* const", "line_at(arena, " + line + ")");
}

std::string CallWriter::region_test(const Rectangle& region, const Site& site) {
    const Span columns{region.x - lanes_ + 1, region.x + region.size.width};
    const int turn = stage_.vectors * lanes_;
    const Span own{divide_down(columns.begin * stage_.vectors, site.vectors) - turn,
                   divide_up(columns.end * stage_.vectors, site.vectors)};
    in_regions_.resize(site.rows.size());
    std::vector<Span> spans;
    for (const int row : site.rows) {
        const bool meets = row >= region.y && row < region.y + region.size.height && region.size.width > 0;
        in_regions_[spans.size()] = in_regions_[spans.size()].joined(meets ? own : Span{});
        spans.push_back(meets ? columns : Span{});
    }
    const auto [first, length] = data_.spans(spans);
    return fmt::format("near_regions && (uint)({} - {}) < (uint){}", site.column, first, length);
}

std::optional<std::string> CallWriter::row_copies() {
    const auto* store = graph_[stage_.roots[0]].as<operation::Store>();
    const std::optional<int> source = plane_copied_by(graph_, stage_.roots[0], Proviso::outside_regions);
    if (!source || stage_.roots.size() > 1) {
        return std::nullopt;
    }
    std::string text;
    const std::string width = data_.integer(stage_.size.width);
    for (int row = 0; row < stage_.rows; ++row) {
        std::vector<int32_t> rows(stage_.bands());
        for (int band = 0; band < count_of(rows); ++band) {
            rows[band] = std::min(band * stage_.rows + row, stage_.size.height - 1);
        }
        const std::string target = data_.plane_row(store->plane, rows);
        text += fmt::format("    copy_bytes({0}, {1}, begin * {3}, min(end, {2}) * {3});\n", target,
                            data_.plane_row(*source, rows), width,
                            bytes_of(store->sample) * graph_[stage_.roots[0]].inputs.size());
    }
    return text;
}

std::string CallWriter::loop(const std::string& statements) {
    const int turn = stage_.vectors * lanes_;
    const auto looped = [&](const std::string& body) {
        return fmt::format("    for (int x = begin; x < end; x += {}) {{\n{}    }}\n", turn, body);
    };
    const auto told = [&](bool is_near) {
        return fmt::format("        const bool near_regions = {};\n{}", is_near, statements);
    };
    if (in_regions_.empty() || lanes_ == 1) {
        return looped(in_regions_.empty() ? statements : told(true));
    }
    const auto [first, length] = data_.spans(in_regions_);
    if (const std::optional<std::string> copies = row_copies()) {
        return fmt::format("{0}    begin = max(begin, {1} & -{3});\n    end = min(end, {1} + {2});\n{4}", *copies,
                           first, length, turn, looped(told(true)));
    }
    return looped(
        fmt::format("      if (__builtin_expect((uint)(x - {}) < (uint){}, 0)) {{\n{}      }} else {{\n{}      }}\n",
                    first, length, told(true), told(false)));
}

}  // namespace vidweir
