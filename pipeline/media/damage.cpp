#include "pipeline/media/damage.hpp"

#include <algorithm>
#include <cstring>

#include "pipeline/media/versions.hpp"

namespace vidweir {
namespace {

constexpr std::array<uint8_t, 8> canary{0x01, 0xFE, 0x5A, 0xC3, 0x02, 0xFD, 0x96, 0x3C};

/// What the thread that decodes a picture knows of it.
thread_local struct {
    int64_t time = AV_NOPTS_VALUE;
    bool next_is_suspect = false;
} picture_in_hand;

/// In the middle of the last whole block of each row of blocks, where a neighbour's deblocking does not reach.
template <class Visit>
void for_each_canary(const AVCodecContext& decoder, const AVFrame& frame, int width, int height, const Visit& visit) {
    constexpr int block = 16;
    if ((decoder.codec_id == AV_CODEC_ID_H264 || decoder.codec_id == AV_CODEC_ID_HEVC) && width >= block &&
        frame.hw_frames_ctx == nullptr) {
        const int bytes = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].step;
        const int column = (width / block * block - block + 4) * bytes;
        for (int y = block / 2; y < height; y += block) {
            visit(frame.data[0] + static_cast<ptrdiff_t>(y) * frame.linesize[0] + column);
        }
    }
}

}  // namespace

void DamageWatch::note_begun(const AVFrame& frame) {
    picture_in_hand.time = frame.pts;
    if (std::exchange(picture_in_hand.next_is_suspect, false)) {
        suspect(frame.pts);
    }
}

void DamageWatch::mark(const AVCodecContext& decoder, const AVFrame& frame) {
    for_each_canary(decoder, frame, decoder.width, decoder.height,
                    [](uint8_t* place) { std::ranges::copy(canary, place); });
}

void DamageWatch::note_lost_reference(bool is_of_next) {
    if (is_of_next) {
        picture_in_hand.next_is_suspect = true;
    } else {
        suspect(picture_in_hand.time);
    }
}

void DamageWatch::suspect(int64_t time) {
    // Some never come out.
    constexpr size_t most_suspects = 64;
    const std::scoped_lock lock(mutex_);
    suspects_.push_front(time);
    suspects_.resize(std::min(suspects_.size(), most_suspects));
}

bool DamageWatch::is_damaged(const AVCodecContext& decoder, const AVFrame& frame) {
    bool is_unfinished = frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0;
    for_each_canary(decoder, frame, frame.width, frame.height, [&](const uint8_t* place) {
        is_unfinished = is_unfinished || std::equal(canary.begin(), canary.end(), place);
    });
    const std::scoped_lock lock(mutex_);
    return (std::erase(suspects_, frame.pts) > 0 && !is_keyframe(frame)) || is_unfinished;
}

}  // namespace vidweir
