#pragma once

#include <string>
#include <string_view>

namespace vidweir {

/// The text with the passwords, queries and stream keys of any addresses in it replaced by stars, and likewise every
/// secret that was made known.
std::string masked(std::string_view text);

/// Has a text masked wherever it appears from now on. Those under four letters would hide too much else.
void keep_secret(const std::string& secret);

/// The same for the password, query values and stream key in an address, which FFmpeg's messages may quote alone.
void keep_secrets_of(const std::string& url);

}  // namespace vidweir
