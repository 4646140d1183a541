// Launches kernels/cpu_fourier.cl.

#include <complex>
#include <numbers>

#include "kernels/sources.hpp"
#include "pipeline/compute/fourier_kernels.hpp"
#include "pipeline/filters/spectra.hpp"
#include "pipeline/plan/stages.hpp"

namespace vidweir {
namespace {

/// The rows or the columns.
struct Lines {
    int length;
    int padded = is_smooth(length) ? length : fast_length(2 * length - 1, false);
    cl::Buffer table;

    Lines(const cl::Context& context, int numbers) : length(numbers) {
        std::vector<std::complex<float>> factors;
        const auto add = [&](int count, const auto& turns_at) {
            for (int at = 0; at < count; ++at) {
                factors.emplace_back(std::polar(1.0, -2 * std::numbers::pi * turns_at(at)));
            }
        };
        add(padded, [&](double at) { return at / padded; });
        add(length, [&](double at) { return at * at / (2 * length); });
        add(length, [&](double at) { return at / (2 * length); });
        table = {context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, std::span(factors).size_bytes(), factors.data()};
    }
};

class CpuFourierKernels final : public FourierKernels {
public:
    CpuFourierKernels(const cl::Context& context, const cl::Program& program, const FourierShape& shape)
        : shape_(shape),
          kernel_(program, "transform_lines"),
          rows_(context, shape.is_real ? shape.size.width / 2 : shape.size.width),
          columns_(context, shape.size.height),
          // Rows are gathered in fours, and a real one's spectrum is one longer.
          room_(std::max(rows_.padded, columns_.padded) + 4),
          // With twice PoCL's threads, every thread gets some.
          groups_(static_cast<int>(std::clamp<int64_t>(
              int64_t{shape.size.width} * shape.size.height * 8 / least_work_for_a_thread, 1, 2L * shape.workers))),
          scratch_(context, CL_MEM_READ_WRITE, sizeof(cl_float16) * 3 * room_ * groups_) {}

    void enqueue(const cl::CommandQueue& queue, const cl::Buffer& buffer, size_t offset, bool is_inverse) override {
        for (const bool are_rows : {!is_inverse, is_inverse}) {
            const Lines& lines = are_rows ? rows_ : columns_;
            const auto set = [&](const auto&... arguments) {
                cl_uint index = 0;
                (kernel_.setArg(index++, arguments), ...);
            };
            set(buffer, static_cast<cl_long>(offset / sizeof(float)),
                static_cast<cl_long>(shape_.row_bytes / sizeof(float)), is_inverse ? -1.0F : 1.0F, scratch_, room_,
                lines.table, lines.length, lines.padded,
                are_rows ? columns_.length : rows_.length + (shape_.is_real ? 1 : 0), are_rows ? 1 : 0,
                shape_.is_real ? 1 : 0);
            queue.enqueueNDRangeKernel(kernel_, cl::NullRange, cl::NDRange(groups_), cl::NDRange(1));
        }
    }

    [[nodiscard]] bool have_scratch() const override { return true; }

private:
    FourierShape shape_;
    cl::Kernel kernel_;
    Lines rows_;
    Lines columns_;
    int room_;
    int groups_;
    cl::Buffer scratch_;
};

}  // namespace

std::unique_ptr<FourierKernels> cpu_fourier_kernels(const cl::Context& context, ProgramCache& programs,
                                                    const FourierShape& shape) {
    std::string source;
    for (const char* file : {"common.cl", "vectors.cl", "cpu_fourier.cl"}) {
        source += kernel_sources().at(file);
    }
    return std::make_unique<CpuFourierKernels>(context, programs.get(source), shape);
}

}  // namespace vidweir
