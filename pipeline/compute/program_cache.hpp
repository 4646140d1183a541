#pragma once

#include <functional>
#include <future>
#include <list>
#include <mutex>

#include "pipeline/compute/opencl.hpp"

namespace vidweir {

struct CompileError : DeviceError {
    explicit CompileError(std::string line)
        : DeviceError("the device could not compile the kernels ({}); choose another with --device", line),
          first_error(std::move(line)) {}

    /// The compiler's own line.
    std::string first_error;
};

/// Builds each source once: programs are kept in memory, and their binaries on disk. Safe across threads and processes.
class ProgramCache {
public:
    ProgramCache(cl::Context context, cl::Device device);

    cl::Program get(const std::string& source);

    /// See `Device::compile_elsewhere`.
    void set_helper(std::function<void(const std::string&)> helper) { helper_ = std::move(helper); }

private:
    cl::Program load_or_compile(const std::string& source);
    [[nodiscard]] cl::Program from_binary(std::string_view binary) const;
    [[nodiscard]] std::string compile(const std::string& source) const;

    cl::Context context_;
    cl::Device device_;
    /// All that a binary depends on apart from its source.
    std::string identity_;
    std::mutex mutex_;
    /// Most recently used first.
    std::list<std::pair<std::string, std::shared_future<cl::Program>>> recent_;
    std::function<void(const std::string&)> helper_;
};

}  // namespace vidweir
