#pragma once

#include <boost/align/aligned_allocator.hpp>
#include "pipeline/filters/filter.hpp"

namespace vidweir {

/// How the stages of a pass are laid out for a device: see kernels/strips.cl and kernels/grid.cl.
enum class Schedule : uint8_t { strips, grid };

struct Target {
    Schedule schedule = Schedule::grid;
    /// The threads of a CPU device.
    int workers = 1;
    /// If false, each filter gets a pass of its own, which is only useful for comparison.
    bool fused = true;
    /// A CPU writes larger results past its caches.
    uint64_t cached_bytes = UINT64_MAX;
};

/// What is to be made of each frame. Whatever is left out follows the input.
struct Recipe {
    Chain chain{};
    const PixelFormat* pixels = nullptr;
    std::optional<Matrix> matrix{};
    std::optional<Range> range{};
    std::optional<Siting> siting{};
    ChromaUpsampling upsampling = ChromaUpsampling::bilinear;
    /// Whether a side that the subsampling does not divide gets one more pixel, as some encoders need.
    bool pad_to_even = false;
    /// The chain's result is fitted into this, if it is neither this size nor padded to it.
    std::optional<Size> size{};
    /// Of the pixels of `size`.
    Ratio pixel_aspect{};
    /// Without it, HDR stays HDR if the output keeps its family, its matrix and enough depth.
    std::optional<Transfer> transfer{};
    /// For outputs whose viewers take no notice of a pixel's shape.
    bool square_pixels = false;
    /// If not, the matrix and range that are left out are those that untagged video is taken to have.
    bool can_tag = true;
    /// Whether frames will often only be measured. That work then comes first, and shares none with the picture's.
    bool measures_apart = false;
    /// Whether the caller keeps the output's memory and has parts of it renewed. The plan then gets a `Patchwork`.
    bool converts_patches = false;
};

struct FourierShape {
    Size size;
    int row_bytes = 0;
    bool is_real = false;
    /// The threads for strips, and 0 on the grid.
    int workers = 0;

    bool operator==(const FourierShape&) const = default;
};

struct FourierLaunch {
    FourierShape shape;
    /// Into the arena.
    size_t offset = 0;
    bool is_inverse = false;
    /// If so, only the first frame needs it.
    bool is_once = false;
};

struct Launch {
    std::string kernel;
    Size work_items;
    Size group;
    /// Where its own part of the table starts.
    int header = 0;
    /// In place of a kernel.
    std::optional<FourierLaunch> fourier{};
};

/// The picture that reaches a filter.
struct Station {
    std::string filter;
    Size size;
    /// To the chain's result, unless a warp is in between.
    std::optional<Mapping> onwards;
};

/// Where a user's snippet is among the source's lines.
struct UserFile {
    std::string path;
    int line_before = 0;
    int last_line = 0;
};

/// A part of the arena.
struct Extent {
    size_t offset = 0;
    size_t bytes = 0;
};

/// See `Sheet::content`.
struct Table {
    size_t offset = 0;
    std::function<Cells()> content;
};

/// The numbers that a filter has measured.
struct Report {
    Filter filter;
    SheetId sheet = 0;
    Extent numbers{};
};

/// The output cut into small cells, so that only those which a change of the input reaches need be made again.
struct Patchwork {
    /// A column or a row of cells: its pixels, and those of the input that they depend on.
    struct Cut {
        Span output;
        Span input{};
        /// For strips, where a column's spans or a row's steps are in the table.
        int listed_at = 0;
    };
    std::vector<Cut> columns{};
    std::vector<Cut> rows{};
    /// For strips: where the table has room for a launch's header and tasks, and how many stages there are.
    int header = 0;
    int stages = 0;
};

/// An output plane that is a part of an input plane, as it is.
struct PlaneView {
    int plane = 0;
    /// The byte and the row at which it starts.
    int x = 0;
    int y = 0;
    /// -1 if its rows go up from there.
    int direction = 1;

    bool operator==(const PlaneView&) const = default;
};

/// Aligned as a device's buffers are, so that one can use them where they lie.
using Numbers = std::vector<int32_t, boost::alignment::aligned_allocator<int32_t, 128>>;

/// All that a device needs to turn frames of one format into frames of another.
struct Plan {
    VideoFormat input;
    VideoFormat output;
    Schedule schedule = Schedule::grid;
    /// OpenCL C. Sizes and live values are not in it but in the table.
    std::string source{};
    Numbers table{};
    std::vector<Launch> launches{};
    /// Working memory, which must start as zeroes.
    size_t arena_bytes = 0;
    /// What is zeroed and filled before each frame, and read after it.
    Extent cleared{};
    std::vector<Table> tables{};
    std::vector<Report> reports{};
    /// Which planes the kernels read or write: the input's, then the output's.
    std::array<bool, first_internal_plane> touched{};
    /// The input planes that snippets reach as sheets, and not row by row.
    std::array<bool, max_planes> read_as_sheet{};
    /// How many of the launches it takes to measure a frame, and which planes those read.
    size_t measuring_launches = 0;
    std::array<bool, first_internal_plane> touched_to_measure{};
    /// Whether a frame leaves something for the next.
    bool remembers = false;
    /// Whether a frame needs nothing that the arena held before it, not even a table.
    bool keeps_nothing = false;
    /// The output planes that get no kernel: those that the input holds, and those whose bytes repeat these.
    std::array<std::optional<PlaneView>, max_planes> unchanged{};
    std::array<std::vector<uint8_t>, max_planes> constant{};
    /// For each pass, a line about each of its stages.
    std::vector<std::vector<std::string>> passes{};
    std::vector<Station> stations{};
    std::vector<UserFile> user_files{};
    /// Only if it was asked for, and each pixel depends on nothing but a part of the input frame.
    std::optional<Patchwork> patchwork{};

    /// Of those of the planes from `first` on, counted as in `touched`.
    [[nodiscard]] size_t bytes_in(const std::array<bool, first_internal_plane>& planes, int first = 0) const;
};

/// Needs no device. Throws a UsageError if a filter does not suit the picture that reaches it.
Plan make_plan(const VideoFormat& input, const Recipe& recipe, const Target& target);

}  // namespace vidweir
