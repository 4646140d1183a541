#pragma once

#include "pipeline/compute/device.hpp"

namespace vidweir {

/// A dark picture that says "NO SIGNAL".
Frame no_signal_picture(const std::shared_ptr<Device>& device, const VideoFormat& format);

}  // namespace vidweir
