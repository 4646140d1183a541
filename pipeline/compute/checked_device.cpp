#include "pipeline/compute/checked_device.hpp"

#include "pipeline/compute/executor.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

struct Bar {
    std::array<uint8_t, 3> yuv;
    std::array<uint8_t, 3> rgb;
};

// BT.709, limited range.
constexpr std::array<Bar, 5> bars{{{{235, 128, 128}, {255, 255, 255}},
                                   {{63, 102, 240}, {255, 0, 0}},
                                   {{173, 42, 26}, {0, 255, 0}},
                                   {{32, 240, 118}, {0, 0, 255}},
                                   {{126, 128, 128}, {128, 128, 128}}}};
constexpr int bar_width = 14;
constexpr Size picture_size{bar_width * count_of(bars), 8};

Frame draw_bars(const FramePool& pool) {
    Frame frame = pool.frame({&pixel_format("yuv420p"), picture_size, Matrix::bt709, Range::limited});
    for (int plane = 0; plane < 3; ++plane) {
        const Size size = frame.plane_bytes(plane);
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                frame.planes.at(plane).row(y)[x] = bars.at(x * bars.size() / size.width).yuv.at(plane);
            }
        }
    }
    return frame;
}

bool shows_bars(const Frame& frame) {
    for (int y = 0; y < picture_size.height; ++y) {
        for (size_t bar = 0; bar < bars.size(); ++bar) {
            const uint8_t* middle = frame.planes[0].row(y) + 4 * (bar * bar_width + bar_width / 2);
            if (!std::equal(middle, middle + 3, bars.at(bar).rgb.begin(),
                            [](int a, int b) { return std::abs(a - b) <= 2; })) {
                return false;
            }
        }
    }
    return true;
}

void check_device(const std::shared_ptr<Device>& device) {
    const Frame input = draw_bars(device->pool());
    Executor executor(device, make_plan(input.format, {.pixels = &pixel_format("rgba")}, device->target()));
    // Pooled memory could still hold the right answer from an earlier check.
    const Frame output = device->pool().frame(executor.plan().output);
    std::fill_n(output.planes[0].data, output.planes[0].stride * picture_size.height, 0);
    if (!shows_bars(executor.submit(input, output).collect())) {
        throw DeviceError(
            "{} gave wrong colours for a known picture; update its driver, or choose another with --device",
            device->description().name);
    }
}

}  // namespace

bool works(const std::shared_ptr<Device>& device) {
    try {
        check_device(device);
        return true;
    } catch (const DeviceError&) {
        return false;
    }
}

std::shared_ptr<Device> open_checked_device(const std::string& choice) {
    auto device = std::make_shared<Device>(choice);
    check_device(device);
    return device;
}

}  // namespace vidweir
