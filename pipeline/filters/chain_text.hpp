#pragma once

#include "pipeline/filters/parameter.hpp"

namespace vidweir {

/// Turns `scale=1280:720,blur=sigma=1` into the JSON form. Quotes or a backslash make the separators plain text.
/// Throws a UsageError for bad syntax and unknown names; values are checked later, with the JSON form's.
Json parse_chain_text(std::string_view text);

}  // namespace vidweir
