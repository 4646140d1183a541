#include "pipeline/video/frame_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "pipeline/support/arithmetic.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {

struct FramePool::Shelves {
    struct Block {
        std::shared_ptr<uint8_t> memory;
        size_t bytes = 0;
        uint64_t returned_at = 0;
    };

    Allocator allocate;
    std::mutex mutex{};
    /// Oldest first.
    std::vector<Block> idle{};
    uint64_t requests = 0;

    Block take(size_t bytes) {
        {
            const std::scoped_lock lock(mutex);
            // Blocks of a size that the stream has left behind would otherwise stay for ever.
            constexpr uint64_t patience = 2000;
            ++requests;
            std::erase_if(idle, [&](const Block& block) { return requests - block.returned_at > patience; });
            // The newest block is the likeliest to be in cache.
            const auto found = std::ranges::find_last(idle, bytes, &Block::bytes).begin();
            if (found != idle.end()) {
                Block block = std::move(*found);
                idle.erase(found);
                return block;
            }
        }
        return {allocate(bytes), bytes};
    }

    void put_back(Block block) {
        const std::scoped_lock lock(mutex);
        block.returned_at = requests;
        idle.push_back(std::move(block));
    }
};

FramePool::FramePool(Allocator allocator) : shelves_(std::make_shared<Shelves>()) {
    shelves_->allocate = std::move(allocator);
}

Plane FramePool::plane(Size bytes) const {
    const int stride = round_up(bytes.width, row_alignment);
    auto block = shelves_->take(static_cast<size_t>(stride) * bytes.height + slack);
    uint8_t* data = block.memory.get();
    auto give_back = [shelves = shelves_, block = std::move(block)](void*) mutable {
        shelves->put_back(std::move(block));
    };
    return {data, stride, slack, std::shared_ptr<void>(data, std::move(give_back))};
}

Frame FramePool::frame(const VideoFormat& format) const {
    Frame frame{format};
    for (int index = 0; index < format.pixels->plane_count(); ++index) {
        frame.planes.at(index) = plane(frame.plane_bytes(index));
    }
    return frame;
}

Frame FramePool::copy(const Frame& frame) const {
    Frame copy = frame;
    for (int index = 0; index < frame.format.pixels->plane_count(); ++index) {
        copy.planes.at(index) = plane(frame.plane_bytes(index));
        copy_plane(frame.planes.at(index), copy.planes.at(index), frame.plane_bytes(index));
    }
    return copy;
}

FramePool FramePool::separate() const {
    return FramePool(shelves_->allocate);
}

std::shared_ptr<uint8_t> FramePool::allocate_ordinary(size_t bytes) {
    // Filters and motion compensation walk down columns, which on small pages misses the TLB at almost every row.
    constexpr size_t huge_page = size_t{2} << 20U;
    const size_t whole_pages = round_up(bytes, huge_page);
    const bool huge = whole_pages - bytes < bytes / 8;
    const size_t used = huge ? whole_pages : bytes;
    const size_t mapped = used + (used >= huge_page ? huge_page : 0);
    void* const mapping = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw Error("out of memory for a frame of {} bytes; free some memory or use smaller frames", bytes);
    }
    void* start = mapping;
    if (size_t space = mapped; used >= huge_page) {
        madvise(std::align(huge_page, used, start, space), used, MADV_HUGEPAGE);
    }
    return {static_cast<uint8_t*>(start), [mapping, mapped](uint8_t*) { munmap(mapping, mapped); }};
}

}  // namespace vidweir
