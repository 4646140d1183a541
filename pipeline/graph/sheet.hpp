#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "pipeline/support/arithmetic.hpp"
#include "pipeline/video/pixel_format.hpp"

namespace vidweir {

/// Sheets are numbered: the input's planes, the output's, then those in the device's working memory.
using SheetId = int;
constexpr int first_output_plane = max_planes;
constexpr int first_internal_plane = 2 * max_planes;

/// Rows of 32-bit samples, `Sheet::row_bytes` apart.
using Cells = std::shared_ptr<const std::vector<int32_t>>;

/// A whole plane in memory, which a snippet can reach at any position.
struct Sheet {
    enum class Kind : uint8_t {
        /// Written and read within one frame.
        scratch,
        /// The same, and zero at the start of each frame.
        cleared,
        /// Keeps its content from frame to frame.
        lasting,
        /// Two that take turns: a load gives what the frame before stored.
        alternating,
        /// Filled by the host.
        table,
    };

    Size size;
    Sample sample = Sample::single;
    Kind kind = Kind::scratch;
    /// A table's content. It is asked for before each frame, and uploaded whenever it is another object.
    std::function<Cells()> content{};
    /// Whether its first row is read back after each frame.
    bool is_reported = false;
    /// The output plane that is its memory, if that plane would only be a copy of it.
    std::optional<int> home{};
    /// The first pass that sees all that has been written to it so far.
    int pass = 0;

    /// A stage writes whole turns of its loop, which are at most 32 samples.
    [[nodiscard]] int row_bytes() const { return round_up(round_up(size.width, 32) * bytes_of(sample), 64); }
};

}  // namespace vidweir
