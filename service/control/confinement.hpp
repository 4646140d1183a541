#pragma once

#include "service/configuration/configuration.hpp"

namespace vidweir {

/// Throws a UsageError if going from the document `before` to `after` needs more than a caller over HTTP may have: this
/// machine's files and devices, or a free choice of FFmpeg's parts. What `before` holds already may stay. No file that
/// `after` names is opened.
void check_confined(const Json& before, const Json& after, const HttpSettings& http);

}  // namespace vidweir
