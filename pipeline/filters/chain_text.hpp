#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

/// Turns `scale=1280:720,blur=sigma=1` into the JSON form. Quotes or a backslash make the separators plain text.
/// Throws a UsageError for bad syntax and unknown names; values are checked later, with the JSON form's.
Json parse_chain_text(std::string_view text);

/// The JSON form of one value. Throws a UsageError if the filter has no such key.
Json value_from_text(const FilterType& type, const std::string& key, const std::string& text);

}  // namespace vidweir
