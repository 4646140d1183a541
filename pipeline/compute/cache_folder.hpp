#pragma once

#include <filesystem>

namespace vidweir {

/// A writable folder for compiled programs: $VIDWEIR_CACHE, the user's cache, or a private temporary one.
const std::filesystem::path& cache_folder();

}  // namespace vidweir
