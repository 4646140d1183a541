#pragma once

#include "pipeline/compute/device.hpp"
#include "pipeline/compute/fourier.hpp"
#include "pipeline/compute/program_cache.hpp"

namespace vidweir {

/// A device's OpenCL objects, which only this folder sees.
struct Device::Driver {
    explicit Driver(const cl::Device& chosen)
        : device(chosen), context(chosen), programs(context, chosen), fouriers(context, chosen, programs) {}

    cl::Device device;
    cl::Context context;
    ProgramCache programs;
    FourierCache fouriers;
};

}  // namespace vidweir
