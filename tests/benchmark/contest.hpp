#pragma once

#include "pipeline/stream/timing.hpp"
#include "tests/rig/process.hpp"

namespace vidweir::benchmark {

constexpr const char* camera_chain = "scale=1280:720,blur=sigma=1,unsharp=sigma=1.5:amount=1,adjust=contrast=1.2";
constexpr const char* ffmpeg_camera_chain = "scale=1280:720,gblur=1,unsharp=13:13:1,eq=contrast=1.2";
constexpr const char* camera_encoding =
    "-r 30 -c:v libx264 -preset veryfast -tune zerolatency -g 60 -sc_threshold 0 -b:v 4M";

using Frames = std::vector<Frame>;
/// Makes the second frame from the first.
using Step = std::function<void(const Frame&, const Frame&)>;

struct Contestant {
    std::string name;
    /// One round, of about so many milliseconds or more.
    std::function<Timing(double)> time;
};

/// We come first.
using Field = std::vector<Contestant>;

/// Contestants take turns, so that a slow spell of the machine hits all alike. Each gets its median round.
std::vector<Timing> median_rounds(const Field& field, int rounds, double milliseconds = 500);

/// What the contestants of one run share.
struct Venue {
    /// One, and perhaps a second for `sweep` and `commands`, whose peers are then timed once for both.
    std::vector<std::shared_ptr<Device>> devices;
    /// A real 1080p H.264 recording.
    std::string footage;
    /// The FFmpeg to beat, and one that has OpenCL filters.
    std::string ffmpeg;
    std::string ffmpeg_opencl;
    /// Regular expressions for the names of the rows that are wanted, and for the sweep's sizes.
    std::string only;
    std::string sizes;
    /// A file of the sweep's rows. Those that it has are not timed again, and the others are added.
    std::string record;
    /// About how long the sweep times each contestant for, in each round.
    double milliseconds = 60;
    int rounds = 1;
    unsigned seed = 1;
    testing::Folder folder{};

    [[nodiscard]] const std::shared_ptr<Device>& device() const { return devices.front(); }
    [[nodiscard]] bool wants(const std::string& row) const;
    /// The footage's first eight frames in another size or format; fewer if each is larger than a cache.
    [[nodiscard]] Frames frames(Size size, const std::string& format) const;
    /// FFmpeg's options for reading them from a file in the folder, which stays until others are asked for.
    [[nodiscard]] std::string raw_input(const Frames& frames) const;
};

/// Times `convert` on each frame in turn.
Contestant in_process(std::string name, const Frames& frames, std::function<void(const Frame&)> convert);
/// The same for a peer that writes to frames which it takes from a pool, as we do.
Contestant into_pool(std::string name, const Frames& frames, const VideoFormat& output, Step step,
                     const FramePool& pool = FramePool());
/// Times a command that handles `frames` frames, from its start to its exit.
Contestant as_command(std::string name, const Venue& venue, std::string command, int frames);

/// As `convert` and `serve` run a plan.
Contestant ours(const std::shared_ptr<Device>& device, const Frames& frames, Plan plan);
Contestant ours(const Venue& venue, const Frames& frames, const std::string& chain, const std::string& format,
                ChromaUpsampling upsampling = ChromaUpsampling::bilinear);

/// A filter graph on the same frames, held in memory. It has no CPU time.
Contestant ffmpeg_filters(std::string name, const Venue& venue, const std::string& program, const Frames& frames,
                          const std::string& graph);

}  // namespace vidweir::benchmark
