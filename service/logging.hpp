#pragma once

namespace vidweir {

/// Sends the log to standard error, one line a message. This is the one exit for text, so secrets are masked here.
void start_logging();

/// Puts the date and time before each line from now on.
void log_with_times();

}  // namespace vidweir
