#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "pipeline/support/error.hpp"
#include "pipeline/video/frame.hpp"

struct AVCodecParameters;
struct AVPacket;

namespace vidweir {

/// FFmpeg's options, by FFmpeg's names.
using Options = std::map<std::string, std::string>;

/// Asked now and then during a blocking call, which fails once this says yes.
using Interrupt = std::function<bool()>;

/// An input was reached, and what it holds is damaged or is not video.
class NotVideo : public Error {
public:
    using Error::Error;
};

/// A stream of packets.
struct Track {
    std::shared_ptr<AVCodecParameters> parameters;
    Ratio time_base;
    std::string language{};
    /// For video.
    Ratio frame_rate{};
    Orientation orientation{};
    /// Whether its packets bring their alpha as a second picture, as in WebM.
    bool has_alpha_apart = false;
    /// FFmpeg's marks for the default track, a commentary and the like.
    int disposition = 0;
};

/// Compressed data. Copies share it, so it is never changed.
struct Packet {
    std::shared_ptr<const AVPacket> data;
    /// Which track of its list it belongs to.
    int track = 0;
    double seconds = 0;
    /// Seconds to add to the times in `data`; `seconds` has them already.
    double shift = 0;
    bool is_keyframe = false;
    size_t bytes = 0;

    [[nodiscard]] Packet shifted(double by) const {
        return {data, track, seconds + by, shift + by, is_keyframe, bytes};
    }
};

std::string_view content_of(const Packet& packet);

double seconds_of_decoding(const Packet& packet, const Track& track);

/// A track that says nothing about its colours.
Track untagged_video_track(Ratio frame_rate);

/// Whether a muxer that was opened for the one can take the other's packets.
bool same_coding(const Track& a, const Track& b);

/// What an input is, beyond what each frame says about itself.
struct Source {
    /// The video as it is stored, with the colour tags of its first frame.
    Track video;
    std::vector<Track> audio{};
    /// Not known for a live input.
    std::optional<double> seconds{};
    /// FFmpeg's name for the decoded format, if libswscale has to convert it before the kernels can.
    std::string rare_format{};
    /// Whether it gives frames as fast as they are read, as a file does and a camera does not.
    bool runs_ahead = false;
    /// If not, its frames' times are made up.
    bool has_times = true;
    /// "software", "nvdec" or "vaapi".
    std::string decoder = "software";
    /// Hardware lays chroma out in its own way. This is what software would have given, which outputs follow.
    const PixelFormat* planar_pixels = nullptr;
};

/// Sends FFmpeg's messages to our log and makes its devices known. Calling it again does nothing.
void start_media();

std::string ffmpeg_version();

}  // namespace vidweir
