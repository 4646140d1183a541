#pragma once

#include "tests/reference/filters.hpp"

/// What the files of reference filters share.
namespace reference {

using Values = nlohmann::ordered_json;
using Filters = std::map<std::string, Filter>;

Filters core_filters();
Filters drawing_filters();
Filters warping_filters();
Filters cleaning_filters();
Filters colour_filters();
Filters wave_filters();
Filters measuring_filters();

/// The first `colours` of them.
void for_planes(Image& image, size_t colours, bool with_alpha, const std::function<Plane(const Plane&)>& change);
size_t tones_of(const Image& image);
void become_grey(Image& image, Plane luma);
Plane blurred(const Plane& plane, double sigma, const std::string& border);

/// From "0xrrggbb".
Triple colour_of(const std::string& text);

}  // namespace reference
