#include "tests/support/guarded_frame.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace vidweir::testing {
namespace {

constexpr uint8_t guard = 0xA5;
constexpr size_t page = 4096;

const AVPixFmtDescriptor& descriptor_of(const Frame& frame) {
    return *av_pix_fmt_desc_get(av_get_pix_fmt(frame.format.pixels->name.c_str()));
}

Size component_size(const Frame& frame, int index) {
    const AVPixFmtDescriptor& descriptor = descriptor_of(frame);
    const bool chroma = index == 1 || index == 2;
    return {reference::samples_for(frame.format.size.width, chroma ? 1 << descriptor.log2_chroma_w : 1),
            reference::samples_for(frame.format.size.height, chroma ? 1 << descriptor.log2_chroma_h : 1)};
}

uint8_t* sample_at(const Frame& frame, const AVComponentDescriptor& component, ptrdiff_t x, int y) {
    return frame.planes.at(component.plane).row(y) + x * component.step + component.offset;
}

double value_of_half(uint32_t bits) {
    const int exponent = static_cast<int>(bits >> 10U & 31U);
    const double size = std::ldexp((bits & 1023U) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    return (bits & 0x8000U) != 0 ? -size : size;
}

}  // namespace

Random seeded(const std::string& name) {
    const char* extra = std::getenv("VIDWEIR_TEST_SEED");
    const std::string text = name + (extra != nullptr ? extra : "");
    std::seed_seq seed(text.begin(), text.end());
    return Random(seed);
}

int between(Random& random, int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
}

Rectangle splice_in(const Frame& from, const Frame& to, int longest, Random& random) {
    // On whole chroma samples.
    const auto span = [&](int side) {
        const int begin = between(random, 0, side - 1) / 2 * 2;
        return std::pair{begin, std::min(side - begin, 2 * between(random, 1, longest / 2))};
    };
    const auto [x, width] = span(from.format.size.width);
    const auto [y, height] = span(from.format.size.height);
    const Rectangle pixels{x, y, {width, height}};
    for (int plane = 0; plane < from.format.pixels->plane_count(); ++plane) {
        const Rectangle bytes = from.bytes_of(plane, pixels);
        copy_plane(from.planes.at(plane).from(bytes.x, bytes.y), to.planes.at(plane).from(bytes.x, bytes.y),
                   bytes.size);
    }
    return pixels;
}

GuardedFrame::GuardedFrame(const VideoFormat& format, Random& random) : frame_{format} {
    for (int index = 0; index < format.pixels->plane_count(); ++index) {
        const Size bytes = frame_.plane_bytes(index);
        const int pitch = bytes.width + (between(random, 0, 2) == 0 ? 0 : between(random, 1, 70));
        const size_t extent = static_cast<size_t>(pitch) * (bytes.height - 1) + bytes.width;
        const size_t after = between(random, 0, 2) == 0 ? between(random, 0, 3) : between(random, 400, 700);
        const size_t length = lengths_.at(index) = ((extent + after) / page + 2) * page;
        auto* memory = static_cast<uint8_t*>(
            mmap(nullptr, length + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        std::memset(memory, guard, length);
        mprotect(memory + length, page, PROT_NONE);
        uint8_t* lowest = memory + length - after - extent;
        const bool upside_down = between(random, 0, 3) == 0;
        frame_.planes.at(index) = {upside_down ? lowest + extent - bytes.width : lowest, upside_down ? -pitch : pitch,
                                   0, std::shared_ptr<void>(memory, [length](void* it) { munmap(it, length + page); })};
    }
}

bool GuardedFrame::guards_are_intact() const {
    for (int index = 0; index < frame_.format.pixels->plane_count(); ++index) {
        const Plane& plane = frame_.planes.at(index);
        const auto* memory = static_cast<const uint8_t*>(plane.owner.get());
        std::vector<uint8_t> copy(memory, memory + lengths_.at(index));
        for (int y = 0; y < frame_.plane_bytes(index).height; ++y) {
            std::fill_n(copy.begin() + (plane.row(y) - memory), frame_.plane_bytes(index).width, guard);
        }
        if (!std::ranges::all_of(copy, [](uint8_t byte) { return byte == guard; })) {
            return false;
        }
    }
    return true;
}

std::vector<reference::Plane> GuardedFrame::read() const {
    const AVPixFmtDescriptor& descriptor = descriptor_of(frame_);
    std::vector<reference::Plane> planes;
    for (int index = 0; std::cmp_less(index, descriptor.nb_components); ++index) {
        const AVComponentDescriptor& component = descriptor.comp[index];
        const Size size = component_size(frame_, index);
        planes.push_back(reference::Plane{}.make(size.width, size.height, [&](int x, int y) -> double {
            uint32_t bits = 0;
            std::memcpy(&bits, sample_at(frame_, component, x, y), (component.depth + 7) / 8);
            if ((descriptor.flags & AV_PIX_FMT_FLAG_FLOAT) != 0) {
                return component.depth == 32 ? std::bit_cast<float>(bits) : value_of_half(bits);
            }
            return std::ldexp(bits, -component.shift);
        }));
    }
    return planes;
}

void GuardedFrame::fill(Random& random) {
    const AVPixFmtDescriptor& descriptor = descriptor_of(frame_);
    for (int index = 0; std::cmp_less(index, descriptor.nb_components); ++index) {
        const AVComponentDescriptor& component = descriptor.comp[index];
        const auto random_code = [&]() -> uint32_t {
            if ((descriptor.flags & AV_PIX_FMT_FLAG_FLOAT) != 0) {
                const float light = std::uniform_real_distribution(-0.05F, 1.2F)(random);
                return component.depth == 32 ? std::bit_cast<uint32_t>(light) : between(random, 0, 0x3d00);
            }
            const int largest = (1 << component.depth) - 1;
            return std::clamp(between(random, -largest / 16, largest + largest / 16), 0, largest) << component.shift;
        };
        const uint32_t flat = random_code();
        const Size size = component_size(frame_, index);
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                const uint32_t bits = (x / 9 + y / 7) % 3 == 1 ? flat : random_code();
                std::memcpy(sample_at(frame_, component, x, y), &bits, (component.depth + 7) / 8);
            }
        }
    }
}

}  // namespace vidweir::testing
