#pragma once

#include <map>
#include <string_view>

namespace vidweir {

/// The text of each file under kernels/, by its path from there, as it was when the program was built.
const std::map<std::string_view, std::string_view>& kernel_sources();

}  // namespace vidweir
