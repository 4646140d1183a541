#pragma once

#include <optional>
#include <string>

namespace vidweir {

/// Compiled programs on disk, where any number of processes may share them. Drivers crash on damaged binaries, so one
/// that is not whole counts as absent. `key` is all that the binary depends on.

std::optional<std::string> read_program(const std::string& key);

/// A cache that cannot be written costs time only.
void write_program(const std::string& key, const std::string& binary);

/// PoCL unpacks a binary into files, unless they are there already, and aborts if one of those is damaged. This removes
/// any that differs from what the binary holds, and marks the rest as used.
void discard_damaged_unpacking(const std::string& binary);

}  // namespace vidweir
