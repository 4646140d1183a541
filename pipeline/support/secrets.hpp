#pragma once

#include <string>
#include <string_view>

namespace vidweir {

/// The text with the passwords, queries and stream keys of any addresses in it replaced by stars.
std::string masked(std::string_view text);

}  // namespace vidweir
