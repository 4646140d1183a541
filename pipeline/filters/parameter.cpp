#include "pipeline/filters/parameter.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "pipeline/filters/assets.hpp"
#include "pipeline/filters/colour.hpp"
#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"
#include "pipeline/support/secrets.hpp"

namespace vidweir {
namespace {

struct KindFacts {
    const char* name;
    Json schema_type;
    /// Empty if that depends on the parameter.
    std::string_view allowed;
};

/// In the order of `Parameter::Kind`.
const KindFacts& facts_of(Parameter::Kind kind) {
    static const std::array<KindFacts, 10> all{
        {{"number", "number", ""},
         {"integer", "integer", ""},
         {"choice", "string", ""},
         {"text", "string", "text in quotes"},
         {"boolean", "boolean", "true or false"},
         {"color", Json::array({"string", "boolean"}), "a colour such as red, #ff8000 or black@0.5"},
         {"numbers", Json::array({"array", "string"}),
          "rows of numbers of one length, such as [[1,2],[3,4]] or '1 2;3 4'"},
         {"file", "string", "the name of a file"},
         {"font", "string", "the name of a font or its file"},
         {"source", "string", "the name of a file"}}};
    return all.at(std::to_underlying(kind));
}

Json rows_in(const std::string& text) {
    if (text.starts_with('[')) {
        return parse_json(text);
    }
    std::vector<std::string> lines;
    boost::split(lines, boost::replace_all_copy(text, ",", " "), boost::is_any_of(";|\n"));
    Json rows = Json::array();
    for (std::string_view line : lines) {
        Json row = Json::array();
        for (std::string_view word; !(word = next_word(line)).empty();) {
            row.push_back(number_in(word) ? Json(*number_in(word)) : Json());
        }
        if (!row.empty()) {
            rows.push_back(std::move(row));
        }
    }
    return rows;
}

/// Null unless they are sound. A plain list is one row.
Json checked_rows(const Json& value) {
    Json rows = value.is_string() ? rows_in(value) : value;
    if (!rows.is_array() || rows.empty()) {
        return {};
    }
    if (!rows[0].is_array()) {
        rows = Json::array({std::move(rows)});
    }
    const auto is_number = [](const Json& it) { return it.is_number() && std::abs(it.get<double>()) <= 1e6; };
    const auto is_row = [&](const Json& row) {
        return row.is_array() && row.size() == rows[0].size() && std::ranges::all_of(row, is_number);
    };
    const bool fits = !rows[0].empty() && std::max(rows.size(), rows[0].size()) <= max_frame_side;
    return fits && std::ranges::all_of(rows, is_row) ? rows : Json();
}

/// Null unless it is one. A switch is for a box behind text.
Json checked_colour(const Json& value) {
    if (value == true || value == "true" || value == "1") {
        return "black@0.6";
    }
    if (value == false || value == "false" || value == "0") {
        return "none";
    }
    return value.is_string() && colour_named(value.get<std::string>()) ? value : Json();
}

}  // namespace

Parameter Parameter::number(std::string name, std::string summary, Json fallback, double minimum, double maximum,
                            Change change) {
    return {std::move(name), std::move(summary), Kind::number, std::move(fallback), minimum, maximum, {}, change};
}

Parameter Parameter::integer(std::string name, std::string summary, Json fallback, int minimum, int maximum,
                             Change change) {
    Parameter parameter = number(std::move(name), std::move(summary), std::move(fallback), minimum, maximum, change);
    parameter.kind = Kind::integer;
    return parameter;
}

Parameter Parameter::choice(std::string name, std::string summary, std::vector<std::string> choices) {
    return {std::move(name), std::move(summary), Kind::choice, choices.front(), 0, 0, std::move(choices)};
}

Parameter Parameter::text(std::string name, std::string summary, Json fallback) {
    return {std::move(name), std::move(summary), Kind::text, std::move(fallback)};
}

Parameter Parameter::boolean(std::string name, std::string summary, bool fallback) {
    return {std::move(name), std::move(summary), Kind::boolean, fallback};
}

Parameter Parameter::of_kind(Kind kind, std::string name, std::string summary, Json fallback) {
    return {std::move(name), std::move(summary), kind, std::move(fallback)};
}

Parameter Parameter::changing(Change cost) const {
    Parameter parameter = *this;
    parameter.change = cost;
    return parameter;
}

Parameter Parameter::also(std::vector<std::string> names) const {
    Parameter parameter = *this;
    parameter.known_as = std::move(names);
    return parameter;
}

std::string Parameter::allowed() const {
    if (kind == Kind::choice) {
        return fmt::format("one of {}", fmt::join(choices, ", "));
    }
    if (!facts_of(kind).allowed.empty()) {
        return std::string(facts_of(kind).allowed);
    }
    return fmt::format("a {}number from {} to {}", kind == Kind::integer ? "whole " : "", minimum, maximum);
}

Json Parameter::from_text(const std::string& text) const {
    if (const std::optional<double> value = number_in(text); value && (kind == Kind::number || kind == Kind::integer)) {
        return *value;
    }
    return kind == Kind::boolean && (text == "true" || text == "false") ? Json(text == "true") : Json(text);
}

Json Parameter::checked(const Json& value, const std::string& path) const {
    if (kind == Kind::choice && value.is_string()) {
        const auto& text = value.get_ref<const std::string&>();
        if (std::ranges::contains(choices, text)) {
            return value;
        }
        if (const auto nearest = nearest_name(text, choices); !nearest.empty()) {
            throw UsageError("{}: {} is not {}; did you mean '{}'?", path, shown(value), allowed(), nearest);
        }
    } else if (kind == Kind::numbers || kind == Kind::colour) {
        if (Json stored =
                at_place(path, [&] { return kind == Kind::numbers ? checked_rows(value) : checked_colour(value); });
            !stored.is_null()) {
            return stored;
        }
    } else if (kind == Kind::boolean ? value.is_boolean() : value.is_string() && !facts_of(kind).allowed.empty()) {
        return value;
    } else if ((kind == Kind::number || kind == Kind::integer) && value.is_number()) {
        const double given = value.get<double>();
        if (given >= minimum && given <= maximum && (kind == Kind::number || given == std::floor(given))) {
            return kind == Kind::integer ? Json(static_cast<int>(given)) : Json(given);
        }
    }
    throw UsageError("{}: {} is not allowed; give {}", path, shown(value), allowed());
}

Json Parameter::describe() const {
    constexpr std::array changes{"live", "banded", "structural"};
    Json description{{"name", name}, {"summary", summary}, {"type", facts_of(kind).name}};
    if (kind == Kind::choice) {
        description["choices"] = choices;
    } else if (kind == Kind::number || kind == Kind::integer) {
        description["minimum"] = minimum;
        description["maximum"] = maximum;
    }
    description["default"] = fallback;
    description["change"] = changes.at(static_cast<size_t>(change));
    return description;
}

Json Parameter::schema() const {
    Json schema{{"description", summary}, {"type", facts_of(kind).schema_type}};
    const Json description = describe();
    for (const auto& [ours, theirs] :
         {std::pair{"choices", "enum"}, {"minimum", "minimum"}, {"maximum", "maximum"}, {"default", "default"}}) {
        if (description.contains(ours) && !description[ours].is_null()) {
            schema[theirs] = description[ours];
        }
    }
    return schema;
}

bool names_font_file(const std::string& font) {
    const auto ends_with = [&](const char* ending) { return boost::iends_with(font, ending); };
    return font.contains('/') || std::ranges::any_of(std::array{".ttf", ".otf", ".ttc"}, ends_with);
}

std::string shown(const Json& value) {
    if (value.is_structured()) {
        return value.is_array() ? "a list" : "an object";
    }
    if (value.is_number()) {
        return fmt::format("{}", value.get<double>());
    }
    constexpr size_t longest = 60;
    if (!value.is_string()) {
        return value.dump();
    }
    const std::string text = masked(value.get_ref<const std::string&>());
    const std::string escaped = Json(text.substr(0, longest)).dump(-1, ' ', false, Json::error_handler_t::replace);
    return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2), text.size() > longest ? "..." : "");
}

}  // namespace vidweir
