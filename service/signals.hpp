#pragma once

namespace vidweir {

/// Makes SIGINT, SIGTERM and SIGHUP ask for a stop, and SIGPIPE and SIGXFSZ harmless. OpenCL drivers install handlers
/// of their own when they start, so call this again after opening a device.
void catch_stop_signals();

bool stop_was_asked();

}  // namespace vidweir
