#pragma once

#include <functional>

#include "pipeline/filters/parameter.hpp"
#include "pipeline/graph/picture.hpp"

namespace vidweir {

struct Filter;

/// What a filter has read from outside the chain, such as a font or a table.
struct Asset {
    virtual ~Asset() = default;
    /// Those that it adds to the filter's own.
    std::vector<Parameter> parameters;
};

/// A filter's description. It says what to compute, and knows nothing of pixel formats or devices.
struct FilterType {
    std::string name;
    std::string summary;
    /// In the order that values without names are taken.
    std::vector<Parameter> parameters;
    /// Throws a UsageError if the values do not suit the picture.
    std::function<void(Picture&, const Filter&)> apply;
    /// Chain text that shows it at work on a picture of 640x360 or more, if its name alone does not.
    std::string example{};
    /// FFmpeg's filters for the same job, for suggestions.
    std::vector<std::string> known_as{};
    /// Throws a UsageError if values that are allowed one by one do not go together.
    std::function<void(const Filter&)> check{};
    /// Reads what the values name. Throws a UsageError that names the file.
    std::function<std::shared_ptr<const Asset>(const Filter&)> load{};
    /// Puts the numbers of `Picture::measured` into words.
    std::function<Json(std::span<const float>)> report{};
};

/// One link of a chain, with checked values and the defaults filled in.
struct Filter {
    const FilterType* type = nullptr;
    std::string id{};
    bool enabled = true;
    Json values = Json::object();
    std::shared_ptr<const Asset> asset{};

    [[nodiscard]] bool has(const std::string& name) const { return values.contains(name); }
    [[nodiscard]] double number(const std::string& name) const { return values.at(name).get<double>(); }
    [[nodiscard]] int integer(const std::string& name) const { return values.at(name).get<int>(); }
    [[nodiscard]] std::string text(const std::string& name) const { return values.at(name).get<std::string>(); }

    template <class Kind>
    [[nodiscard]] const Kind& loaded() const {
        return static_cast<const Kind&>(*asset);
    }
    /// The camera's size for which its positions are given, if it has one.
    [[nodiscard]] std::optional<Size> reference_size() const {
        return has("reference_width") ? std::optional(Size{integer("reference_width"), integer("reference_height")})
                                      : std::nullopt;
    }
    bool operator==(const Filter&) const = default;
};

using Chain = std::vector<Filter>;

}  // namespace vidweir
