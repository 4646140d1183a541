#pragma once

#include "pipeline/compute/device.hpp"

namespace vidweir {

/// Opens a device and has it convert colour bars. A driver can fail without a word and return blank frames, so this
/// throws unless the colours are right.
std::shared_ptr<Device> open_checked_device(const std::string& choice);

}  // namespace vidweir
