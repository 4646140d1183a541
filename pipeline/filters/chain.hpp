#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

constexpr size_t max_chain_length = 64;

/// Reads a list of filter objects, or a string that holds chain text or such a list. Throws a UsageError that names the
/// mistake's place, starting from `path`.
Chain read_chain(const Json& description, const std::string& path = "filters");

/// The list that chain text stands for, not checked further; anything else as it is. No file is opened.
Json chain_as_list(const Json& description, const std::string& path);

/// The chain with `camera` as the reference size of each filter that takes one and has none. One that is otherwise
/// unchanged from `before` keeps the size that it had there.
Chain anchored(Chain chain, std::optional<Size> camera, const Chain& before = {});

/// Reads one filter object.
Filter read_filter(const Json& description, const std::string& path);

/// The form that `read_filter` and `read_chain` take, with ids and defaults filled in.
Json to_json(const Filter& filter);
Json to_json(const Chain& chain);

/// "blur=sigma=1:border=reflect"
std::string to_text(const Filter& filter);

}  // namespace vidweir
