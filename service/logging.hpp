#pragma once

namespace vidweir {

/// Sends the log to standard error, one line a message. This is the one exit for text, so secrets are masked here.
void start_logging();

}  // namespace vidweir
