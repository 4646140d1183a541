#pragma once

#include <random>

#include "pipeline/video/frame.hpp"
#include "tests/reference/image.hpp"

namespace vidweir::testing {

using Random = std::mt19937;

/// Seeded from the test's name, and from VIDWEIR_TEST_SEED if that is set.
Random seeded(const std::string& name);
int between(Random& random, int least, int most);

/// Copies a random rectangle, with sides of up to `longest`, from one frame to another of its format.
Rectangle splice_in(const Frame& from, const Frame& to, int longest, Random& random);

/// A frame as an awkward caller might hold it: any stride, either way up, unaligned, and sometimes ending just before
/// a page that cannot be touched. All bytes outside its rows are watched.
class GuardedFrame {
public:
    GuardedFrame(const VideoFormat& format, Random& random);

    [[nodiscard]] const Frame& frame() const { return frame_; }
    [[nodiscard]] bool guards_are_intact() const;

    /// Each component's samples, reached through libavutil's description of the format.
    [[nodiscard]] std::vector<reference::Plane> read() const;
    /// Noise over the whole range of codes, with flat patches and the extremes among it.
    void fill(Random& random);

private:
    Frame frame_;
    std::array<size_t, max_planes> lengths_{};
};

}  // namespace vidweir::testing
