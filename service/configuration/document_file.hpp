#pragma once

#include <filesystem>

#include "pipeline/filters/parameter.hpp"

namespace vidweir {

/// Takes UTF-8, and UTF-16 with a byte-order mark. Comments are allowed.
Json load_document(const std::filesystem::path& file);
/// Replaces the file in one step, and leaves what it held as FILE.bak.
void save_document(const Json& document, const std::filesystem::path& file);

}  // namespace vidweir
