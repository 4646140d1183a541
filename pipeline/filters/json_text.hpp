#pragma once

#include "pipeline/filters/parameter.hpp"

namespace vidweir {

constexpr int max_json_depth = 32;

/// JSON as people write it: comments and a byte-order mark are allowed. Throws a UsageError that gives the line, for
/// bad syntax, a repeated key or nesting past the limit. The message never quotes the text, which may hold secrets.
Json parse_json(std::string_view text);

/// "streams.door", from "streams" and "door".
std::string member_path(const std::string& path, const std::string& key);

}  // namespace vidweir
