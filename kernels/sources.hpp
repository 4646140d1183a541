#pragma once

#include <string_view>

namespace vidweir {

/// The text of a file under kernels/, as it was when the program was built. Throws if there is none.
std::string_view kernel_source(std::string_view path);

}  // namespace vidweir
