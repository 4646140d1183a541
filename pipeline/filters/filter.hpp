#pragma once

#include <functional>

#include "pipeline/filters/parameter.hpp"
#include "pipeline/graph/picture.hpp"

namespace vidweir {

struct Filter;

/// A filter's description. It says what to compute, and knows nothing of pixel formats or devices.
struct FilterType {
    std::string name;
    std::string summary;
    /// In the order that values without names are taken.
    std::vector<Parameter> parameters;
    /// Throws a UsageError if the values do not suit the picture.
    std::function<void(Picture&, const Filter&)> apply;
    /// FFmpeg's filters for the same job, for suggestions.
    std::vector<std::string> known_as{};
    /// Throws a UsageError if values that are allowed one by one do not go together.
    std::function<void(const Filter&)> check{};
};

/// One link of a chain, with checked values and the defaults filled in.
struct Filter {
    const FilterType* type = nullptr;
    std::string id{};
    bool enabled = true;
    Json values = Json::object();

    [[nodiscard]] bool has(const std::string& name) const { return values.contains(name); }
    [[nodiscard]] double number(const std::string& name) const { return values.at(name).get<double>(); }
    [[nodiscard]] int integer(const std::string& name) const { return values.at(name).get<int>(); }
    [[nodiscard]] std::string text(const std::string& name) const { return values.at(name).get<std::string>(); }

    bool operator==(const Filter&) const = default;
};

using Chain = std::vector<Filter>;

}  // namespace vidweir
