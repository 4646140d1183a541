#pragma once

#include "pipeline/media/encoding.hpp"

namespace vidweir {

/// Turns frames of one format into packets. Each keeps its own time, and all are kept if the codec can hold their rate.
class VideoEncoder {
public:
    /// `input` is the format of the source's first frame, and `format` what `encoding.suit` made of it. `threads` is a
    /// fair share of the cores, or 0 for all. Software takes over from hardware that cannot be opened.
    VideoEncoder(const Encoding& encoding, const Source& source, const PixelFormat& input, const VideoFormat& format,
                 int threads = 0);
    ~VideoEncoder();
    VideoEncoder(const VideoEncoder&) = delete;
    VideoEncoder& operator=(const VideoEncoder&) = delete;

    [[nodiscard]] const Track& track() const { return track_; }

    /// The frame's times are in the source's time base.
    std::vector<Packet> encode(const Frame& frame, bool as_keyframe = false);
    std::vector<Packet> finish();

private:
    struct State;

    void open(const Encoding& encoding, const Source& source, const PixelFormat& input, const VideoFormat& format,
              int threads);

    std::unique_ptr<State> state_;
    Track track_;
};

}  // namespace vidweir
