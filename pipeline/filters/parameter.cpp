#include "pipeline/filters/parameter.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"
#include "pipeline/support/secrets.hpp"

namespace vidweir {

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

Parameter Parameter::also(std::vector<std::string> names) const {
    Parameter parameter = *this;
    parameter.known_as = std::move(names);
    return parameter;
}

std::string Parameter::allowed() const {
    if (kind == Kind::choice) {
        return fmt::format("one of {}", fmt::join(choices, ", "));
    }
    if (kind == Kind::text || kind == Kind::boolean) {
        return kind == Kind::text ? "text in quotes" : "true or false";
    }
    return fmt::format("a {}number from {} to {}", kind == Kind::integer ? "whole " : "", minimum, maximum);
}

Json Parameter::from_text(const std::string& text) const {
    if (kind == Kind::number || kind == Kind::integer) {
        double value = 0;
        const char* end = text.data() + text.size();
        const auto [stop, failure] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
        if (failure == std::errc{} && stop == end && std::isfinite(value)) {
            return value;
        }
    }
    return kind == Kind::boolean && (text == "true" || text == "false") ? Json(text == "true") : Json(text);
}

Json Parameter::checked(const Json& value, const std::string& path) const {
    if (kind == Kind::choice && value.is_string()) {
        const auto& text = value.get_ref<const std::string&>();
        if (std::ranges::find(choices, text) != choices.end()) {
            return value;
        }
        if (const auto nearest = nearest_name(text, choices); !nearest.empty()) {
            throw UsageError("{}: {} is not {}; did you mean '{}'?", path, shown(value), allowed(), nearest);
        }
    } else if ((kind == Kind::text && value.is_string()) || (kind == Kind::boolean && value.is_boolean())) {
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
    constexpr std::array kinds{"number", "integer", "choice", "text", "boolean"};
    constexpr std::array changes{"live", "banded", "structural"};
    Json description{{"name", name}, {"summary", summary}, {"type", kinds.at(static_cast<size_t>(kind))}};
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
    constexpr std::array types{"number", "integer", "string", "string", "boolean"};
    Json schema{{"description", summary}, {"type", types.at(static_cast<size_t>(kind))}};
    const Json description = describe();
    for (const auto& [ours, theirs] :
         {std::pair{"choices", "enum"}, {"minimum", "minimum"}, {"maximum", "maximum"}, {"default", "default"}}) {
        if (description.contains(ours) && !description[ours].is_null()) {
            schema[theirs] = description[ours];
        }
    }
    return schema;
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
