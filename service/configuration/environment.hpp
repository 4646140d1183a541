#pragma once

#include "pipeline/filters/parameter.hpp"

namespace vidweir {

/// The text with each `${NAME}` replaced from the environment; `$${` stands for `${`. Values that go into an address
/// are kept secret from then on. Throws a UsageError if a variable is not set.
std::string expanded(const std::string& text);

/// The same for every string in a document, whose mistakes are named by their path.
Json expanded(Json document, const std::string& path);

/// The document that `expanded` turns into this one.
Json escaped(Json document);

/// Whether the value of a key by this name is a secret.
bool is_secret_key(std::string_view key);

/// The document as others may see it. A secret that is only a `${NAME}` shows as that.
Json without_secrets(Json document);

}  // namespace vidweir
