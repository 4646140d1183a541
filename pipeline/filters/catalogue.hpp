#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

/// Every filter there is.
const std::vector<FilterType>& catalogue();

/// Both throw a UsageError that suggests a known name.
const FilterType& filter_type(const std::string& name);
const Parameter& parameter_of(const FilterType& type, const std::string& name);

/// Whether its file can declare more parameters.
bool has_open_parameters(const FilterType& type);

Json describe(const FilterType& type);
Json describe_catalogue();

// Each family's file describes its own filters.
std::vector<FilterType> geometry_filters();
std::vector<FilterType> turn_filters();
std::vector<FilterType> warp_filters();
std::vector<FilterType> sharpness_filters();
std::vector<FilterType> edge_filters();
std::vector<FilterType> morphology_filters();
std::vector<FilterType> median_filters();
std::vector<FilterType> convolution_filters();
std::vector<FilterType> tone_filters();
std::vector<FilterType> grading_filters();
std::vector<FilterType> hdr_filters();
std::vector<FilterType> temporal_filters();
std::vector<FilterType> noise_filters();
std::vector<FilterType> mark_filters();
std::vector<FilterType> hiding_filters();
std::vector<FilterType> custom_filters();
std::vector<FilterType> wavelet_filters();
std::vector<FilterType> frequency_filters();
std::vector<FilterType> optics_filters();
std::vector<FilterType> tracking_filters();
std::vector<FilterType> eye_filters();
std::vector<FilterType> stereo_filters();

}  // namespace vidweir
