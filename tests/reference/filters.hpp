#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "tests/reference/image.hpp"

namespace reference {

/// Takes a filter's JSON form, with the defaults filled in.
using Filter = std::function<void(Image&, const nlohmann::ordered_json&)>;

/// By the filter's name.
const std::map<std::string, Filter>& filters();

/// What `overlay` and `lut` take their files to hold.
constexpr int logo_side = 21;
std::array<int, 4> logo_pixel(int x, int y);
constexpr int cube_side = 5;
Triple cube_entry(std::array<int, 3> place);

}  // namespace reference
