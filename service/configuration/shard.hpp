#pragma once

#include <string>

#include "pipeline/filters/parameter.hpp"

namespace vidweir {

/// One of several processes that share a configuration.
struct Shard {
    static constexpr int most = 4096;

    int index = 0;
    int count = 1;

    /// Reads "I/N". Throws a UsageError.
    static Shard from_text(const std::string& text);

    /// Which of them runs a stream. Processes of different releases must agree on this, so it never changes.
    [[nodiscard]] int owner_of(std::string_view stream) const;
    /// The configuration without the others' streams.
    [[nodiscard]] Json share_of(const Json& document) const { return shares_of(document, count).at(index); }
    static std::vector<Json> shares_of(const Json& document, int count);
};

}  // namespace vidweir
