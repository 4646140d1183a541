#pragma once

#include <memory>

#include "pipeline/compute/device.hpp"

namespace vidweir {

/// The unlisted command that `compile_in_children` runs, with a device's index.
constexpr const char* compile_command = "compile-from-input";

/// Has the device's programs compiled by short-lived copies of this program, where its driver needs that.
std::shared_ptr<Device> compile_in_children(std::shared_ptr<Device> device);

/// What such a copy does: the source comes on standard input.
void compile_from_input(const std::string& device);

}  // namespace vidweir
