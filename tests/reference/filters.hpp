#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "tests/reference/image.hpp"

namespace reference {

/// Takes a filter's JSON form, with the defaults filled in.
using Filter = std::function<void(Image&, const nlohmann::ordered_json&)>;

/// By the filter's name.
const std::map<std::string, Filter>& filters();

}  // namespace reference
