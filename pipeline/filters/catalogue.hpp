#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

/// Every filter there is.
const std::vector<FilterType>& catalogue();

/// Both throw a UsageError that suggests a known name.
const FilterType& filter_type(const std::string& name);
const Parameter& parameter_of(const FilterType& type, const std::string& name);

Json describe(const FilterType& type);
Json describe_catalogue();

// Each family's file describes its own filters.
std::vector<FilterType> geometry_filters();
std::vector<FilterType> sharpness_filters();
std::vector<FilterType> edge_filters();
std::vector<FilterType> morphology_filters();
std::vector<FilterType> tone_filters();

}  // namespace vidweir
