#include "pipeline/compute/fourier.hpp"

#include <complex>
#include <numbers>

namespace vidweir {

Fourier::Fourier(const cl::Context& context, const cl::Device& device, ProgramCache& programs,
                 const FourierShape& shape)
    : kernels_(shape.workers > 0 ? cpu_fourier_kernels(context, programs, shape)
                                 : vkfft_kernels(context, device, programs, shape)) {
    check(context, device, shape);
}

void Fourier::enqueue(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t offset, bool is_inverse) {
    const std::scoped_lock lock(mutex_);
    // Waiting for an event that has failed would fail too.
    if (scratch_free_() != nullptr && scratch_free_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
        const std::vector before{scratch_free_};
        queue.enqueueBarrierWithWaitList(&before);
    }
    kernels_->enqueue(queue, buffer, offset, is_inverse);
    if (kernels_->have_scratch()) {
        queue.enqueueMarkerWithWaitList(nullptr, &scratch_free_);
        queue.flush();
    }
}

/// Some versions of some drivers get these kernels wrong without a word. One bright point must give a plain wave.
void Fourier::check(const cl::Context& context, const cl::Device& device, const FourierShape& shape) {
    const auto [width, height] = shape.size;
    const size_t stride = shape.row_bytes / sizeof(float);
    const Size point{width / 3 | 1, height / 5 | 1};
    const size_t bright = point.height * stride + static_cast<size_t>(point.width) * (shape.is_real ? 1 : 2);
    std::vector<float> numbers(stride * height);
    numbers[bright] = 1;
    const cl::CommandQueue queue(context, device);
    const size_t bytes = std::span(numbers).size_bytes();
    const cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, numbers.data());
    const auto transform = [&](bool is_inverse) {
        enqueue(queue, buffer, 0, is_inverse);
        queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, numbers.data());
    };
    transform(false);
    bool is_right = true;
    const std::complex<double> step = std::polar(1.0, -2 * std::numbers::pi * point.width / width);
    for (int y = 0; y < height; ++y) {
        std::complex<double> wave = std::polar(1.0, -2 * std::numbers::pi * point.height * y / height);
        for (size_t x = 0; std::cmp_less(x, shape.is_real ? width / 2 + 1 : width); ++x, wave *= step) {
            is_right &= std::norm(wave - std::complex<double>(numbers[y * stride + 2 * x],
                                                              numbers[y * stride + 2 * x + 1])) < 1e-6;
        }
    }
    transform(true);
    const double count = 1.0 * width * height;
    if (!is_right || !(std::abs(numbers[bright] / count - 1) < 1e-3 && std::abs(numbers[0] / count) < 1e-3)) {
        throw DeviceError(
            "the device gets a known {}x{} Fourier transform wrong; update its driver, or choose another with --device",
            width, height);
    }
}

std::shared_ptr<Fourier> FourierCache::get(const FourierShape& shape) {
    constexpr size_t most_kept = 16;
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find_if(recent_, [&](const auto& entry) { return entry.first == shape; });
        found != recent_.end()) {
        recent_.splice(recent_.begin(), recent_, found);
    } else {
        recent_.emplace_front(shape, std::make_shared<Fourier>(context_, device_, programs_, shape));
        recent_.resize(std::min(recent_.size(), most_kept));
    }
    return recent_.front().second;
}

}  // namespace vidweir
