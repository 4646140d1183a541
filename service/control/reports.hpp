#pragma once

#include "pipeline/live/stream.hpp"

/// Streams as clients see them.
namespace vidweir {

Json summary_of(const Stream& stream);
Json stats_of(const Stream& stream, bool is_overloaded);
Json geometry_of(const Stream& stream);
Json result_event(const std::string& stream, int64_t picture, double seconds, const Finding& finding);
Json state_event(const std::string& stream, const Condition& condition);

}  // namespace vidweir
