#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "pipeline/support/error.hpp"

namespace vidweir {

/// Runs `action`, and turns a failed OpenCL call into an Error.
template <class Action>
decltype(auto) with_opencl(const Action& action) {
    try {
        return action();
    } catch (const cl::Error& failure) {
        const bool memory = failure.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                            failure.err() == CL_OUT_OF_HOST_MEMORY || failure.err() == CL_INVALID_BUFFER_SIZE;
        throw DeviceError("the OpenCL device failed ({} gave {}); {}", failure.what(), failure.err(),
                          memory ? "it is out of memory, so use a smaller picture or fewer filters"
                                 : "check its driver, or choose another with --device");
    }
}

}  // namespace vidweir
