#include "pipeline/compute/fourier.hpp"

#include <clocale>

namespace vidweir {
namespace {

/// VkFFT's programs come from our cache like any other, already built.
thread_local struct Builds {
    ProgramCache* programs = nullptr;
    std::exception_ptr failure{};

    cl_program get(const char* source, cl_int* status) noexcept {
        try {
            cl::Program program = programs->get(source);
            *status = CL_SUCCESS;
            return std::exchange(program(), nullptr);
        } catch (...) {
            failure = std::current_exception();
            *status = CL_BUILD_PROGRAM_FAILURE;
            return nullptr;
        }
    }
} current_builds;

}  // namespace
}  // namespace vidweir

#define clCreateProgramWithSource(context, count, sources, lengths, status) \
    (static_cast<void>(lengths), vidweir::current_builds.get(*(sources), status))
#define clBuildProgram(...) CL_SUCCESS
// Its number for OpenCL.
#define VKFFT_BACKEND 3
// It would change the whole process's locale while it writes kernels. Our callers run in the C locale already.
#define setlocale(...) setlocale(LC_ALL, nullptr)
#include <vkFFT.h>
#undef setlocale
#undef clBuildProgram
#undef clCreateProgramWithSource

#include <complex>
#include <numbers>
#include <sstream>

namespace vidweir {

struct Fourier::State {
    cl::Context context;
    cl::Device device;
    /// VkFFT keeps the addresses of these.
    cl_platform_id platform = nullptr;
    uint64_t bytes = 0;
    cl_mem buffer = nullptr;

    std::mutex mutex{};
    VkFFTApplication application{};
    cl::Event scratch_free{};

    ~State() { deleteVkFFT(&application); }
};

Fourier::Fourier(const cl::Context& context, const cl::Device& device, ProgramCache& programs,
                 const FourierShape& shape)
    : state_(std::make_unique<State>()) {
    State& state = *state_;
    state.context = context;
    state.device = device;
    state.platform = device.getInfo<CL_DEVICE_PLATFORM>();
    state.bytes = static_cast<uint64_t>(shape.row_bytes) * shape.size.height;
    VkFFTConfiguration settings{};
    settings.FFTdim = 2;
    settings.size[0] = shape.size.width;
    settings.size[1] = shape.size.height;
    settings.performR2C = shape.is_real ? 1 : 0;
    settings.bufferStride[0] = shape.row_bytes / sizeof(std::complex<float>);
    settings.bufferStride[1] = settings.bufferStride[0] * shape.size.height;
    settings.bufferSize = &state.bytes;
    settings.specifyOffsetsAtLaunch = 1;
    settings.platform = &state.platform;
    settings.device = &state.device();
    settings.context = &state.context();
    current_builds = {&programs};
    if (const VkFFTResult result = initializeVkFFT(&state.application, settings); result != VKFFT_SUCCESS) {
        if (current_builds.failure) {
            std::rethrow_exception(std::exchange(current_builds.failure, {}));
        }
        throw DeviceError("VkFFT cannot transform {}x{} on this device (error {}); scale the picture to another size",
                          shape.size.width, shape.size.height, static_cast<int>(result));
    }
    check(shape);
}

Fourier::~Fourier() = default;

void Fourier::enqueue(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t offset, bool is_inverse) {
    State& state = *state_;
    const std::scoped_lock lock(state.mutex);
    // Waiting for an event that has failed would fail too.
    if (state.scratch_free() != nullptr &&
        state.scratch_free.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
        const std::vector before{state.scratch_free};
        queue.enqueueBarrierWithWaitList(&before);
    }
    cl_command_queue commands = queue();
    VkFFTLaunchParams launch{};
    launch.commandQueue = &commands;
    launch.buffer = &(state.buffer = buffer());
    launch.bufferOffset = offset;
    if (const VkFFTResult result = VkFFTAppend(&state.application, is_inverse ? 1 : -1, &launch);
        result != VKFFT_SUCCESS) {
        throw DeviceError("VkFFT failed (error {}); check the device's driver, or choose another with --device",
                          static_cast<int>(result));
    }
    // Some sizes go through a buffer of VkFFT's own, which streams must use in turn.
    if (state.application.configuration.allocateTempBuffer != 0) {
        queue.enqueueMarkerWithWaitList(nullptr, &state.scratch_free);
        queue.flush();
    }
}

/// Some versions of some drivers get these kernels wrong without a word. One bright point must give a plain wave.
void Fourier::check(const FourierShape& shape) {
    const auto [width, height] = shape.size;
    const size_t stride = shape.row_bytes / sizeof(float);
    const Size point{width / 3 | 1, height / 5 | 1};
    const size_t bright = point.height * stride + static_cast<size_t>(point.width) * (shape.is_real ? 1 : 2);
    std::vector<float> numbers(stride * height);
    numbers[bright] = 1;
    const cl::CommandQueue queue(state_->context, state_->device);
    const cl::Buffer buffer(state_->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, state_->bytes, numbers.data());
    const auto transform = [&](bool is_inverse) {
        enqueue(queue, buffer, 0, is_inverse);
        queue.enqueueReadBuffer(buffer, CL_TRUE, 0, state_->bytes, numbers.data());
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
