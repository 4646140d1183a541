#pragma once

#include <queue>

#include "pipeline/media/ffmpeg.hpp"

namespace vidweir {

/// Makes a camera's video packets fit for a muxer, without decoding them. Many come with no keyframe marks, no times of
/// decoding, and a track that does not know the picture's size.
class VideoCopier {
public:
    explicit VideoCopier(const Track& track);

    /// Nothing before the first keyframe. `reordered` is how many frames the decoder is known to hold back.
    std::optional<Packet> take(const Packet& packet, int reordered);

    /// Of the latest packet. Its parameters become another object when the camera changes its picture.
    [[nodiscard]] const Track& track() const { return track_; }

private:
    /// Whether it is a keyframe.
    bool parse(const AVPacket& packet);
    void describe(AVPacket& keyframe);
    int64_t time_of_decoding(int64_t shown, int reordered);

    Track track_;
    AVRational source_base_;
    /// From the form that MP4 has to that with start codes, which every muxer takes.
    PacketFilter unboxer_;
    OwnedCodec context_;
    std::shared_ptr<AVCodecParserContext> parser_;
    std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> not_yet_shown_;
    std::optional<int64_t> last_decoded_;
    int reordered_ = 0;
    bool has_begun_ = false;
};

}  // namespace vidweir
