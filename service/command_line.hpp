#pragma once

namespace vidweir {

/// Reads the arguments and runs the command. Throws a UsageError if the call is wrong.
void run_command_line(int count, const char* const* arguments);

}  // namespace vidweir
