#pragma once

#include <complex>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/reference/image.hpp"

namespace reference {

/// Takes a filter's JSON form, with the defaults filled in.
using Filter = std::function<void(Image&, const nlohmann::ordered_json&)>;

/// By the filter's name.
const std::map<std::string, Filter>& filters();

using Waves = std::vector<std::complex<double>>;
/// The plain sum, row by row and then column by column. `sign` is -1 forwards; nothing is divided.
Waves fourier(const Waves& values, int width, int sign);

/// Harris's measure at each pixel.
Plane cornerness(const Plane& luma);

/// What `overlay` and `lut` take their files to hold.
constexpr int logo_side = 21;
std::array<int, 4> logo_pixel(int x, int y);
constexpr int cube_side = 5;
Triple cube_entry(std::array<int, 3> place);

}  // namespace reference
