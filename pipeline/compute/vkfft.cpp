#include "pipeline/compute/fourier_kernels.hpp"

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

namespace vidweir {
namespace {

class VkfftKernels final : public FourierKernels {
public:
    VkfftKernels(cl::Context context, cl::Device device)
        : context_(std::move(context)), device_(std::move(device)), platform_(device_.getInfo<CL_DEVICE_PLATFORM>()) {}
    ~VkfftKernels() override { deleteVkFFT(&application_); }
    VkfftKernels(const VkfftKernels&) = delete;
    VkfftKernels& operator=(const VkfftKernels&) = delete;

    void build(ProgramCache& programs, const FourierShape& shape) {
        bytes_ = static_cast<uint64_t>(shape.row_bytes) * shape.size.height;
        VkFFTConfiguration settings{};
        settings.FFTdim = 2;
        settings.size[0] = shape.size.width;
        settings.size[1] = shape.size.height;
        settings.performR2C = shape.is_real ? 1 : 0;
        settings.bufferStride[0] = shape.row_bytes / sizeof(std::complex<float>);
        settings.bufferStride[1] = settings.bufferStride[0] * shape.size.height;
        settings.bufferSize = &bytes_;
        settings.specifyOffsetsAtLaunch = 1;
        settings.platform = &platform_;
        settings.device = &device_();
        settings.context = &context_();
        current_builds = {&programs};
        if (const VkFFTResult result = initializeVkFFT(&application_, settings); result != VKFFT_SUCCESS) {
            if (current_builds.failure) {
                std::rethrow_exception(std::exchange(current_builds.failure, {}));
            }
            throw DeviceError(
                "VkFFT cannot transform {}x{} on this device (error {}); scale the picture to another size",
                shape.size.width, shape.size.height, static_cast<int>(result));
        }
    }

    void enqueue(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t offset, bool is_inverse) override {
        cl_command_queue commands = queue();
        VkFFTLaunchParams launch{};
        launch.commandQueue = &commands;
        launch.buffer = &(buffer_ = buffer());
        launch.bufferOffset = offset;
        if (const VkFFTResult result = VkFFTAppend(&application_, is_inverse ? 1 : -1, &launch);
            result != VKFFT_SUCCESS) {
            throw DeviceError("VkFFT failed (error {}); check the device's driver, or choose another with --device",
                              static_cast<int>(result));
        }
    }

    [[nodiscard]] bool have_scratch() const override { return application_.configuration.allocateTempBuffer != 0; }

private:
    /// VkFFT keeps the addresses of these.
    cl::Context context_;
    cl::Device device_;
    cl_platform_id platform_;
    uint64_t bytes_ = 0;
    cl_mem buffer_ = nullptr;

    VkFFTApplication application_{};
};

}  // namespace

std::unique_ptr<FourierKernels> vkfft_kernels(const cl::Context& context, const cl::Device& device,
                                              ProgramCache& programs, const FourierShape& shape) {
    auto kernels = std::make_unique<VkfftKernels>(context, device);
    kernels->build(programs, shape);
    return kernels;
}

}  // namespace vidweir
