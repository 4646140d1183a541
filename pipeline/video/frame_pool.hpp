#pragma once

#include <functional>
#include <memory>

#include "pipeline/video/frame.hpp"

namespace vidweir {

/// Hands out planes and takes them back when their last user lets go. Safe across threads; planes may outlive it.
class FramePool {
public:
    /// Returns a block of at least so many bytes, aligned to 64.
    using Allocator = std::function<std::shared_ptr<uint8_t>(size_t)>;

    /// Rows start on multiples of this, which suits every codec and vector unit.
    static constexpr int row_alignment = 64;
    /// Enough for any kernel's or codec's reads past the last row.
    static constexpr size_t slack = 512;

    explicit FramePool(Allocator allocator = allocate_ordinary);

    /// The contents are whatever the last user left.
    [[nodiscard]] Plane plane(Size bytes) const;
    [[nodiscard]] Frame frame(const VideoFormat& format) const;

    [[nodiscard]] Frame copy(const Frame& frame) const;

    /// A pool of the same kind of memory that shares no blocks with this one.
    [[nodiscard]] FramePool separate() const;

    static std::shared_ptr<uint8_t> allocate_ordinary(size_t bytes);

private:
    struct Shelves;
    std::shared_ptr<Shelves> shelves_;
};

}  // namespace vidweir
