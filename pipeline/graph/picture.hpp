#pragma once

#include "pipeline/graph/mapping.hpp"
#include "pipeline/graph/signal.hpp"
#include "pipeline/video/video_format.hpp"

namespace vidweir {

enum class ChromaUpsampling : uint8_t { bilinear, nearest };

/// Where a channel's samples lie along one axis of the full picture: sample i is at pixel i * spacing + site / 2.
struct Grid {
    int spacing = 1;
    int site = 0;
    bool operator==(const Grid&) const = default;
};

/// Black to white is 0 to 1, and neutral chroma is 0.
struct Channel {
    Signal signal;
    Grid x{};
    Grid y{};

    [[nodiscard]] Grid grid(Axis axis) const { return axis == Axis::x ? x : y; }
};

/// The picture at one point in a chain, as filters see it.
struct Picture {
    Family family = Family::gray;
    Matrix matrix = Matrix::bt709;
    /// Y, U, V or R, G, B or grey alone.
    std::vector<Channel> colours;
    std::optional<Channel> alpha{};
    Ratio pixel_aspect{};
    /// Where the points of the chain's input have got to.
    Mapping from_source{};
    /// How often it has been bent in a way that `from_source` cannot tell, and whether by positions in pixels.
    int warps = 0;
    bool is_warped_by_pixels = false;
    /// For a filter with a reference size: takes its positions into this picture.
    Mapping from_reference{};

    Transfer transfer = Transfer::sdr;

    bool is_deinterlaced = false;
    /// What an output without alpha shows where a key has made the picture clear: red, green and blue.
    std::optional<std::array<double, 3>> backdrop{};
    /// Set by a filter that reports: the sheet with its numbers.
    std::optional<SheetId> measured{};
    /// The report of the last filter that looked for a dark point, and how the picture lay then.
    struct Finding {
        SheetId sheet = 0;
        Mapping from_source;
        int warps = 0;
    };
    std::optional<Finding> dark_point{};

    [[nodiscard]] Size size() const { return colours.front().signal.size(); }

    /// The colours, then alpha.
    [[nodiscard]] std::vector<Channel*> channels();
    /// The channels that carry brightness: Y alone, or all three of RGB.
    [[nodiscard]] std::span<Channel> tones() { return std::span(colours).first(family == Family::rgb ? 3 : 1); }

    [[nodiscard]] Signal luma() const;
    [[nodiscard]] Graph& graph() const { return colours.front().signal.graph(); }
    /// A pixel's width over its height.
    [[nodiscard]] double pixel_shape() const { return pixel_aspect.numerator > 0 ? pixel_aspect.value() : 1; }
    /// Notes that its points have moved.
    void note_move(const Mapping& move) { from_source = from_source.then(move); }
    /// Both keep alpha.
    void become_rgb(const std::array<Signal, 3>& rgb) {
        family = Family::rgb;
        colours = {{rgb[0]}, {rgb[1]}, {rgb[2]}};
    }
    void become_grey(const Signal& luma);

    void become_rgb(ChromaUpsampling upsampling);
    /// Chroma made from RGB or grey is at full size.
    void become_yuv(Matrix target, ChromaUpsampling upsampling);
};

/// The channel on another grid of a picture of `size`: interpolated where that is finer, averaged where coarser.
Channel regrid(const Channel& channel, Grid x, Grid y, Size size, ChromaUpsampling upsampling);

}  // namespace vidweir
