#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

using AssetReader = std::shared_ptr<const Asset> (*)(const std::string& name);

/// What `read` makes of a file. While anything holds the result and the file stays as it is, it is not read again.
/// Throws a UsageError if there is no such file.
std::shared_ptr<const Asset> asset_from_file(const std::string& path, AssetReader read);
/// The same for something that has a name and never changes.
std::shared_ptr<const Asset> asset_named(const std::string& name, AssetReader read);

/// Calls `take` with each line, without its break or the space round it. A UsageError gains the file and the line.
void for_each_line(const std::string& path, std::string_view text, const std::function<void(std::string_view)>& take);
/// Takes the first word off.
std::string_view next_word(std::string_view& text);
/// Nothing unless the whole word is a finite number.
std::optional<double> number_in(std::string_view word);

}  // namespace vidweir
