#pragma once

#include <filesystem>

namespace vidweir {

/// A writable folder for compiled programs: $VIDWEIR_CACHE, the user's cache, or a private temporary one.
const std::filesystem::path& cache_folder();

/// Has a program's file, or PoCL's folder for it, count as new.
void mark_as_used(const std::filesystem::path& entry);

/// Removes the programs that were used longest ago, if there are too many. Only what has the name of a cache's entry is
/// touched, since users choose the folder.
void trim_cache();

}  // namespace vidweir
