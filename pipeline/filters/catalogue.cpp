#include "pipeline/filters/catalogue.hpp"

#include <algorithm>

#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {
namespace {

template <class Item>
const Item* find_named(const std::vector<Item>& items, const std::string& name) {
    const auto found = std::ranges::find(items, name, &Item::name);
    return found == items.end() ? nullptr : &*found;
}

/// Like `suggest`, but FFmpeg's name for an item leads to ours.
template <class Item>
std::string suggest_item(const std::vector<Item>& items, const std::string& typed, std::string_view advice = {}) {
    for (const Item& item : items) {
        if (std::ranges::contains(item.known_as, typed)) {
            return suggest(item.name, {item.name});
        }
    }
    return suggest(typed, names_of(items), advice);
}

}  // namespace

const std::vector<FilterType>& catalogue() {
    static const std::vector<FilterType> types = [] {
        std::vector<FilterType> all;
        for (const auto family :
             {geometry_filters,   turn_filters,     warp_filters,        sharpness_filters, edge_filters,
              morphology_filters, median_filters,   convolution_filters, tone_filters,      grading_filters,
              hdr_filters,        temporal_filters, noise_filters,       mark_filters,      hiding_filters,
              custom_filters,     wavelet_filters,  frequency_filters,   optics_filters,    tracking_filters,
              eye_filters,        stereo_filters}) {
            std::ranges::move(family(), std::back_inserter(all));
        }
        for (FilterType& type : all) {
            type.example = type.example.empty() ? type.name : type.example;
        }
        return all;
    }();
    return types;
}

const FilterType& filter_type(const std::string& name) {
    if (const auto* type = find_named(catalogue(), name)) {
        return *type;
    }
    throw UsageError("unknown filter {}; {}", shown(name),
                     name == "format" ? "the output's pixel format is set with --pix-fmt"
                                      : suggest_item(catalogue(), name, "'vidweir filters' lists them"));
}

const Parameter& parameter_of(const FilterType& type, const std::string& name) {
    if (const auto* parameter = find_named(type.parameters, name)) {
        return *parameter;
    }
    throw UsageError("{} has no parameter {}; {}", type.name, shown(name),
                     type.parameters.empty() ? "it takes none" : suggest_item(type.parameters, name));
}

bool has_open_parameters(const FilterType& type) {
    return std::ranges::contains(type.parameters, Parameter::Kind::source, &Parameter::kind);
}

Json describe(const FilterType& type) {
    Json parameters = Json::array();
    for (const Parameter& parameter : type.parameters) {
        parameters.push_back(parameter.describe());
    }
    return {{"name", type.name},
            {"summary", type.summary},
            {"example", type.example},
            {"parameters", std::move(parameters)}};
}

Json describe_catalogue() {
    Json types = Json::array();
    for (const FilterType& type : catalogue()) {
        types.push_back(describe(type));
    }
    return types;
}

}  // namespace vidweir
