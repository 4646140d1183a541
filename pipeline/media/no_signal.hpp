#pragma once

#include "pipeline/video/frame.hpp"

namespace vidweir {

/// The words on dark grey. It is made without the device, which may be what has failed.
Frame no_signal_picture(const VideoFormat& format);

}  // namespace vidweir
