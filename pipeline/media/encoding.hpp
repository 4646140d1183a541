#pragma once

#include "pipeline/media/types.hpp"
#include "pipeline/plan/plan.hpp"

struct AVCodec;
struct AVOutputFormat;

namespace vidweir {

struct OutputSettings {
    /// A file, a numbered pattern of pictures, an address or `-`.
    std::string url;
    /// These are FFmpeg's names. The codec follows the muxer, and the muxer the url.
    std::string format{};
    std::string codec{};
    std::string pixel_format{};
    /// For the encoder; those that it does not know go to the muxer.
    Options options{};
    bool overwrite = false;
    /// For a stream: little delay, a keyframe each second, and files that can be played however they end.
    bool live = false;

    /// Whether it takes the input's own packets.
    [[nodiscard]] bool copies() const { return codec == "copy"; }

    bool operator==(const OutputSettings&) const = default;
};

/// The muxer and encoder that an output's settings come to.
class Encoding {
public:
    /// Throws a UsageError if a name is unknown or they do not go together.
    explicit Encoding(OutputSettings settings);

    [[nodiscard]] const OutputSettings& settings() const { return settings_; }
    [[nodiscard]] const AVOutputFormat& muxer() const { return *muxer_; }
    /// If so, the camera's own packets go out, and nothing here that is about an encoder may be asked.
    [[nodiscard]] bool copies() const { return settings_.copies(); }
    [[nodiscard]] const AVCodec& codec() const { return *codec_; }
    [[nodiscard]] const Options& codec_options() const { return codec_options_; }
    [[nodiscard]] const Options& muxer_options() const { return muxer_options_; }

    /// Whether the muxer is one of these, which are separated by commas.
    [[nodiscard]] bool muxer_is(const char* names) const;
    /// Whether the output holds one rate, and no time for each frame.
    [[nodiscard]] bool has_fixed_rate() const;
    /// Whether the encoder's header goes in the track. A stream's H.264 and HEVC repeat it on keyframes as well.
    [[nodiscard]] bool has_global_header() const;
    /// Equal for outputs that can share an encoder.
    [[nodiscard]] std::string encoder_identity() const;

    /// What stands in for a hardware encoder: the same standard, at the same bitrate.
    [[nodiscard]] Encoding in_software() const;

    /// The recipe, made to give frames that the encoder takes and players show rightly.
    [[nodiscard]] Recipe suit(Recipe recipe, const VideoFormat& input) const;
    /// FFmpeg's number for the format in which the encoder gets the frames of an input in this one.
    [[nodiscard]] int stored_format(const PixelFormat& input) const;

private:
    [[nodiscard]] std::vector<int> allowed_formats() const;

    OutputSettings settings_;
    const AVOutputFormat* muxer_;
    const AVCodec* codec_;
    Options codec_options_;
    Options muxer_options_;
};

}  // namespace vidweir
