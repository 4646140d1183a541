#include "pipeline/video/video_format.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "pipeline/support/arithmetic.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

struct MatrixFacts {
    std::string_view name;
    LumaWeights weights;
};

// In the order of `Matrix`.
constexpr std::array<MatrixFacts, 5> matrices{{{"bt601", {0.299, 0.114}},
                                               {"bt709", {0.2126, 0.0722}},
                                               {"bt2020", {0.2627, 0.0593}},
                                               {"smpte240m", {0.212, 0.087}},
                                               {"fcc", {0.30, 0.11}}}};

}  // namespace

LumaWeights luma_weights(Matrix matrix) {
    return matrices.at(static_cast<size_t>(matrix)).weights;
}

std::string_view name_of(Matrix matrix) {
    return matrices.at(static_cast<size_t>(matrix)).name;
}

std::string_view name_of(Range range) {
    return range == Range::full ? "full" : "limited";
}

std::vector<std::string> matrix_choices() {
    return {std::string(name_of(Matrix::bt601)), std::string(name_of(Matrix::bt709)),
            std::string(name_of(Matrix::bt2020))};
}

std::optional<Matrix> matrix_named(std::string_view name) {
    const auto* found = std::ranges::find(matrices, name, &MatrixFacts::name);
    return found == matrices.end() ? std::nullopt : std::optional(static_cast<Matrix>(found - matrices.begin()));
}

std::optional<Range> range_named(std::string_view name) {
    const Range range = name == name_of(Range::full) ? Range::full : Range::limited;
    return name == name_of(range) ? std::optional(range) : std::nullopt;
}

VideoFormat retagged(VideoFormat format, std::optional<Matrix> matrix, std::optional<Range> range) {
    if (format.pixels->family != Family::rgb) {
        format.matrix = matrix.value_or(format.matrix);
        format.range = range.value_or(format.range);
    }
    return format;
}

Ratio simplified(Ratio ratio) {
    const int64_t common = std::gcd(ratio.numerator, ratio.denominator);
    const int64_t divisor = common * divide_up<int64_t>(std::max(ratio.numerator, ratio.denominator) / common, 65535);
    return {ratio.numerator / divisor, std::max<int64_t>(1, ratio.denominator / divisor)};
}

void check_frame_size(Size size) {
    if (size.width < 1 || size.height < 1 || size.width > max_frame_side || size.height > max_frame_side) {
        throw Error("a frame of {}x{} is outside the limit; each side must be from 1 to {} pixels", size.width,
                    size.height, max_frame_side);
    }
}

VideoFormat untagged_format(const PixelFormat& pixels, Size size) {
    check_frame_size(size);
    if (pixels.is_jpeg()) {
        return {&pixels, size, Matrix::bt601, Range::full, sited_centre};
    }
    const bool high_definition = size.width >= 1280 || size.height > 576;
    return {&pixels, size, high_definition ? Matrix::bt709 : Matrix::bt601,
            pixels.family == Family::yuv ? Range::limited : Range::full, sited_left};
}

std::string describe(const VideoFormat& format) {
    auto text = fmt::format("{}x{} {}", format.size.width, format.size.height, format.pixels->name);
    if (format.pixels->family == Family::yuv) {
        text += fmt::format(" {} {}", name_of(format.matrix), name_of(format.range));
    }
    if (format.transfer != Transfer::sdr) {
        text += format.transfer == Transfer::pq ? " pq" : " hlg";
    }
    return text + (format.is_interlaced ? " interlaced" : "") + (format.orientation == Orientation{} ? "" : " turned");
}

Affine coding_of(const VideoFormat& format, int component) {
    const PixelFormat& pixels = *format.pixels;
    if (pixels.is_float()) {
        return {};
    }
    const double unit = std::ldexp(1.0, pixels.depth - 8);
    const bool chroma = pixels.is_chroma(component);
    if (format.range == Range::full || component >= pixels.colour_count()) {
        return {256 * unit - 1, chroma ? 128 * unit : 0};
    }
    return chroma ? Affine{224 * unit, 128 * unit} : Affine{219 * unit, 16 * unit};
}

}  // namespace vidweir
