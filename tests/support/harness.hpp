#pragma once

#include "pipeline/compute/executor.hpp"
#include "tests/support/guarded_frame.hpp"

namespace vidweir::testing {

/// The device that VIDWEIR_TEST_DEVICE names, or else the one that `auto` takes.
const std::shared_ptr<Device>& test_device();

/// The formats that this FFmpeg knows too. Says which it does not.
std::vector<const PixelFormat*> testable_formats();

/// The grid for a GPU, and both schedules for Oclgrind. PoCL gets strips, and as it is slow to compile a grid, that for
/// one trial in eight.
std::vector<Target> test_targets(Random& random);

/// With a random matrix, range and siting.
VideoFormat random_format(const PixelFormat& pixels, Size size, Random& random);

struct Trial {
    VideoFormat input;
    Recipe recipe;
    /// In codes of 8 bits.
    double tolerance = 1;
    bool also_unfused = false;
};

/// Runs a random frame through every schedule, and holds each result against the reference and the guard bytes.
void check_against_reference(const Trial& trial, Random& random);

}  // namespace vidweir::testing
