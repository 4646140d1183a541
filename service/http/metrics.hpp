#pragma once

#include "service/control/methods.hpp"

namespace vidweir {

/// In Prometheus's text format. Labels are only names and ids, so no secret can be in it.
std::string metrics_of(const Controlled& controlled);

}  // namespace vidweir
