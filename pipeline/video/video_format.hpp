#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/support/arithmetic.hpp"
#include "pipeline/video/pixel_format.hpp"

namespace vidweir {

constexpr int max_frame_side = 16384;

enum class Matrix : uint8_t { bt601, bt709, bt2020, smpte240m, fcc };
enum class Range : uint8_t { limited, full };

/// The two HDR curves come with the primaries of BT.2020.
enum class Transfer : uint8_t { sdr, pq, hlg };

/// A quarter turn or a mirroring: rows become columns first, if they do.
struct Orientation {
    bool transposes = false;
    bool flips_x = false;
    bool flips_y = false;

    bool operator==(const Orientation&) const = default;
};

/// The shares of red and blue in luma.
struct LumaWeights {
    double red = 0;
    double blue = 0;
    [[nodiscard]] double green() const { return 1 - red - blue; }
};

LumaWeights luma_weights(Matrix matrix);
std::string_view name_of(Matrix matrix);
std::string_view name_of(Range range);
std::optional<Matrix> matrix_named(std::string_view name);
/// The names that users choose from. The other matrices come only from tags.
std::vector<std::string> matrix_choices();
std::optional<Range> range_named(std::string_view name);

/// Where the first chroma sample lies along a subsampled axis, in halves of a luma pixel past the first luma sample.
struct Siting {
    int x = 0;
    int y = 1;
    bool operator==(const Siting&) const = default;
};
constexpr Siting sited_left{0, 1};
constexpr Siting sited_centre{1, 1};

struct Ratio {
    int64_t numerator = 0;
    int64_t denominator = 1;

    [[nodiscard]] double value() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }
    bool operator==(const Ratio&) const = default;
};

/// In lowest terms, or nearly if those would pass 16 bits, which is all that H.264 has room for.
Ratio simplified(Ratio ratio);

/// All that is needed to read a frame's samples as colours.
struct VideoFormat {
    const PixelFormat* pixels = nullptr;
    Size size;
    Matrix matrix = Matrix::bt709;
    Range range = Range::limited;
    Siting siting = sited_left;
    /// The shape of a pixel; 0 if unknown.
    Ratio pixel_aspect{};
    Transfer transfer = Transfer::sdr;
    /// What makes it upright.
    Orientation orientation{};
    /// Whether frames may be; each says for itself.
    bool is_interlaced = false;

    [[nodiscard]] Size upright_size() const { return orientation.transposes ? Size{size.height, size.width} : size; }

    bool operator==(const VideoFormat&) const = default;
};

/// What a frame without tags is taken to be. Throws if the size is past the limit.
VideoFormat untagged_format(const PixelFormat& pixels, Size size);

/// With what a user knows better than the tags. RGB has neither.
VideoFormat retagged(VideoFormat format, std::optional<Matrix> matrix, std::optional<Range> range);

/// Throws if either side is below 1 or above `max_frame_side`.
void check_frame_size(Size size);

/// "1920x1080 yuv420p bt709 limited"
std::string describe(const VideoFormat& format);

/// From a value to a sample's code, where black to white is 0 to 1 and neutral chroma is 0.
Affine coding_of(const VideoFormat& format, int component);

}  // namespace vidweir
