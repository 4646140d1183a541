#pragma once

#include <list>
#include <mutex>

#include "pipeline/compute/opencl.hpp"
#include "pipeline/compute/program_cache.hpp"
#include "pipeline/plan/plan.hpp"

namespace vidweir {

/// VkFFT's kernels for one shape of transform. Safe across threads.
class Fourier {
public:
    /// Takes seconds unless the kernels are cached. Throws if a known transform comes out wrong.
    Fourier(const cl::Context& context, const cl::Device& device, ProgramCache& programs, const FourierShape& shape);
    ~Fourier();
    Fourier(const Fourier&) = delete;
    Fourier& operator=(const Fourier&) = delete;

    /// In place, `offset` bytes into the buffer. Neither direction divides by the size.
    void enqueue(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t offset, bool is_inverse);

private:
    struct State;
    void check(const FourierShape& shape);

    std::unique_ptr<State> state_;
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
