#pragma once

#include "pipeline/compute/device.hpp"

namespace vidweir {

/// Has the device convert colour bars. A driver can fail without a word and return blank frames, so this throws unless
/// the colours are right.
std::shared_ptr<Device> open_checked_device(const std::string& choice);

/// Whether it still passes that check.
bool works(const std::shared_ptr<Device>& device);

}  // namespace vidweir
