#pragma once

#include "pipeline/stream/timing.hpp"
#include "tests/support/process.hpp"

namespace vidweir::benchmark {

constexpr const char* camera_chain = "scale=1280:720,blur=sigma=1,unsharp=sigma=1.5:amount=1,adjust=contrast=1.2";
constexpr const char* ffmpeg_camera_chain = "scale=1280:720,gblur=1,unsharp=13:13:1,eq=contrast=1.2";
constexpr const char* camera_encoding =
    "-r 30 -c:v libx264 -preset veryfast -tune zerolatency -g 60 -sc_threshold 0 -b:v 4M";

using Frames = std::vector<Frame>;

struct Contestant {
    std::string name;
    /// One round, of about half a second or more.
    std::function<Timing()> time;
};

/// We come first.
using Field = std::vector<Contestant>;

/// Contestants take turns, so that a slow spell of the machine hits all alike. Each gets its median round.
std::vector<Timing> median_rounds(const Field& field, int rounds);

/// What the contestants of one run share.
struct Venue {
    std::shared_ptr<Device> device;
    /// A real 1080p H.264 recording.
    std::string footage;
    /// The FFmpeg to beat, and one that has OpenCL filters.
    std::string ffmpeg;
    std::string ffmpeg_opencl;
    testing::Folder folder{};

    /// The footage's first eight frames, in another size or format.
    [[nodiscard]] Frames frames(Size size, const std::string& format) const;
};

/// Times `convert` on each frame in turn.
Contestant in_process(std::string name, const Frames& frames, std::function<void(const Frame&)> convert);
/// Times a command that handles `frames` frames, from its start to its exit.
Contestant as_command(std::string name, const Venue& venue, std::string command, int frames);

Contestant ours(const Venue& venue, const Frames& frames, const std::string& chain, const std::string& format,
                ChromaUpsampling upsampling = ChromaUpsampling::bilinear);

/// The peers' libraries. Each writes to frames that it takes from a pool, as we do.
Contestant libyuv_to_bgra(const Frames& frames);
Contestant libyuv_from_bgra(const Frames& frames);
/// To planar RGB with bilinear chroma, or to another size with Catmull-Rom.
Contestant zimg(const Frames& frames, Size size, const std::string& format);
Contestant opencv_camera_chain(const Frames& frames);
Contestant opencv_laplacian(const Frames& frames);

/// Times each camera filter whose row has `only` in it, and prints two tables.
void measure_filters(const Venue& venue, const std::string& only, int rounds);

/// The same for the wavelet, frequency and measuring filters.
void measure_laboratory(const Venue& venue, const std::string& only, int rounds);

/// The same for the C library.
void measure_library(const Venue& venue, const std::string& only, int rounds);

/// A filter graph on the same frames, held in memory. The time of a run that only starts up is taken off.
Contestant ffmpeg_filters(std::string name, const Venue& venue, const std::string& program, const Frames& frames,
                          const std::string& graph);

}  // namespace vidweir::benchmark
