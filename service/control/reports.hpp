#pragma once

#include "pipeline/live/stream.hpp"

/// Streams as clients see them.
namespace vidweir {

Json summary_of(const Stream& stream);
Json stats_of(const Stream& stream, bool is_overloaded);
Json geometry_of(const Stream& stream);
Json state_event(const std::string& stream, const Condition& condition);

}  // namespace vidweir
