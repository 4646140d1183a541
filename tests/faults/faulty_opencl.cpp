// Preloaded into vidweir, this makes OpenCL fail while a file of the fault's name is in the working folder.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

bool is_on(const char* fault) {
    return access(fault, F_OK) == 0;
}

/// The context that was in use stays useless once the fault is over, as with real drivers.
bool is_lost(cl_command_queue queue) {
    static std::atomic<cl_context> lost = nullptr;
    cl_context context = nullptr;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    if (cl_context none = nullptr; is_on("lost") && lost.compare_exchange_strong(none, context)) {
        // So that no later context gets its address.
        clRetainContext(context);
    }
    return is_on("lost") || context == lost;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, cl_int* errcode_ret) {
    if (is_on("allocation")) {
        *errcode_ret = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return nullptr;
    }
    return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list, const char* options,
                      void (*pfn_notify)(cl_program, void*), void* user_data) {
    return is_on("build") ? CL_OUT_OF_HOST_MEMORY
                          : REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
    if (is_lost(command_queue)) {
        return CL_OUT_OF_RESOURCES;
    }
    if (is_on("kernel") && event != nullptr) {
        // The launch is taken, does nothing, and says so in its own event alone.
        cl_context context = nullptr;
        clGetCommandQueueInfo(command_queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
        *event = clCreateUserEvent(context, nullptr);
        return clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
    }
    if (is_on("blank")) {
        return clEnqueueMarkerWithWaitList(command_queue, 0, nullptr, event);
    }
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                        local_work_size, num_events_in_wait_list, event_wait_list, event);
}

// NOLINTEND(readability-identifier-naming)
