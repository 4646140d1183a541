#include "pipeline/filters/parameter.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"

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

Parameter Parameter::also(std::vector<std::string> names) const {
    Parameter parameter = *this;
    parameter.known_as = std::move(names);
    return parameter;
}

std::string Parameter::allowed() const {
    if (kind == Kind::choice) {
        return fmt::format("one of {}", fmt::join(choices, ", "));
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
    return text;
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
    } else if (kind != Kind::choice && value.is_number()) {
        const double given = value.get<double>();
        if (given >= minimum && given <= maximum && (kind == Kind::number || given == std::floor(given))) {
            return kind == Kind::integer ? Json(static_cast<int>(given)) : Json(given);
        }
    }
    throw UsageError("{}: {} is not allowed; give {}", path, shown(value), allowed());
}

Json Parameter::describe() const {
    constexpr std::array kinds{"number", "integer", "choice"};
    constexpr std::array changes{"live", "banded", "structural"};
    Json description{{"name", name}, {"summary", summary}, {"type", kinds.at(static_cast<size_t>(kind))}};
    if (kind == Kind::choice) {
        description["choices"] = choices;
    } else {
        description["minimum"] = minimum;
        description["maximum"] = maximum;
    }
    description["default"] = fallback;
    description["change"] = changes.at(static_cast<size_t>(change));
    return description;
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
    const auto& text = value.get_ref<const std::string&>();
    const std::string escaped = Json(text.substr(0, longest)).dump(-1, ' ', false, Json::error_handler_t::replace);
    return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2), text.size() > longest ? "..." : "");
}

}  // namespace vidweir
