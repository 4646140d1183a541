#pragma once

#include "pipeline/media/ffmpeg.hpp"
#include "pipeline/video/frame_pool.hpp"

struct SwsContext;

/// Our frames and FFmpeg's, each as the other.
namespace vidweir {

/// Null if the kernels do not know it.
const PixelFormat* known_format(AVPixelFormat format);
/// A format that the kernels know, and that holds all that `format` does.
const PixelFormat& stand_in_for(AVPixelFormat format);

/// Tags win; what has none is taken to be what such frames usually are.
VideoFormat format_of(const AVFrame& frame, const PixelFormat& pixels);

/// Sets an encoder's size, shape and colour tags. `source` gives those that conversion does not change.
void describe_to(AVCodecContext& encoder, const VideoFormat& format, const AVCodecParameters& source);

/// Both share the memory.
Frame view_of(OwnedFrame frame, const VideoFormat& format);
OwnedFrame view_of(const Frame& frame);

/// A buffer that keeps a plane's memory alive.
AVBufferRef* buffer_of(const Plane& plane, size_t bytes, int flags);

/// Changes the layout alone, with libswscale, for formats that the kernels do not know.
class Repacker {
public:
    /// `format` says how to read whichever of the two is YUV.
    void repack(const AVFrame& from, AVFrame& to, const VideoFormat& format);

private:
    std::shared_ptr<SwsContext> context_;
    std::array<int, 6> made_for_{};
};

}  // namespace vidweir
