#pragma once

#include <list>
#include <mutex>

#include "pipeline/compute/fourier_kernels.hpp"

namespace vidweir {

/// One shape of transform. Safe across threads.
class Fourier {
public:
    /// Takes seconds unless the kernels are cached. Throws if a known transform comes out wrong.
    Fourier(const cl::Context& context, const cl::Device& device, ProgramCache& programs, const FourierShape& shape);

    /// In place, `offset` bytes into the buffer. Neither direction divides by the size.
    void enqueue(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t offset, bool is_inverse);

private:
    void check(const cl::Context& context, const cl::Device& device, const FourierShape& shape);

    std::unique_ptr<FourierKernels> kernels_;
    std::mutex mutex_;
    cl::Event scratch_free_;
};

/// Keeps the transforms that were used last. Safe across threads.
class FourierCache {
public:
    FourierCache(cl::Context context, cl::Device device, ProgramCache& programs)
        : context_(std::move(context)), device_(std::move(device)), programs_(programs) {}

    std::shared_ptr<Fourier> get(const FourierShape& shape);

private:
    cl::Context context_;
    cl::Device device_;
    ProgramCache& programs_;
    std::mutex mutex_;
    std::list<std::pair<FourierShape, std::shared_ptr<Fourier>>> recent_;
};

}  // namespace vidweir
