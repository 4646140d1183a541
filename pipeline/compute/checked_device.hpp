#pragma once

#include "pipeline/compute/device.hpp"

namespace vidweir {

/// Has the device convert colour bars. A driver can fail without a word and return blank frames, so this throws unless
/// the colours are right.
void check_device(const std::shared_ptr<Device>& device);

std::shared_ptr<Device> open_checked_device(const std::string& choice);

}  // namespace vidweir
