#pragma once

#include "pipeline/compute/opencl.hpp"
#include "pipeline/compute/program_cache.hpp"
#include "pipeline/plan/plan.hpp"

namespace vidweir {

/// The kernels for one shape of transform. For one thread at a time.
class FourierKernels {
public:
    FourierKernels() = default;
    virtual ~FourierKernels() = default;
    FourierKernels(const FourierKernels&) = delete;
    FourierKernels& operator=(const FourierKernels&) = delete;

    /// See `Fourier::enqueue`.
    virtual void enqueue(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t offset, bool is_inverse) = 0;
    /// Whether they go through a buffer of their own, which streams must use in turn.
    [[nodiscard]] virtual bool have_scratch() const = 0;
};

/// For the grid schedule. Each shape takes seconds to compile.
std::unique_ptr<FourierKernels> vkfft_kernels(const cl::Context& context, const cl::Device& device,
                                              ProgramCache& programs, const FourierShape& shape);

/// For strips. One program serves all shapes.
std::unique_ptr<FourierKernels> cpu_fourier_kernels(const cl::Context& context, ProgramCache& programs,
                                                    const FourierShape& shape);

}  // namespace vidweir
