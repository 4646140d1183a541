#pragma once

#include "pipeline/media/ffmpeg.hpp"

namespace vidweir {

Track track_of(const AVStream& stream);

/// Null if there is no video. Of several programmes, such as the variants of HLS, the one with the largest picture
/// wins.
AVStream* main_video(AVFormatContext& context);

/// Whether a stream is sound, and not that of another programme.
bool is_sound_for(AVFormatContext& context, const AVStream& video, const AVStream& stream);

/// For a stream that was not chosen: whether it is the video of HLS going on under another number.
bool is_renumbered_video(const AVFormatContext& context, const AVStream& stream);

}  // namespace vidweir
