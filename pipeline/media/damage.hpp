#pragma once

#include <deque>
#include <mutex>

#include "pipeline/media/ffmpeg.hpp"

namespace vidweir {

/// Finds the damage that H.264 and HEVC decoders do not flag: pictures that rest on a lost one, and pictures that they
/// gave up on part of the way down.
class DamageWatch : public LostReferences {
public:
    virtual ~DamageWatch() = default;

    /// For a frame that the decoder begins, on any of its threads, and for the memory that it is about to fill.
    void note_begun(const AVFrame& frame);
    static void mark(const AVCodecContext& decoder, const AVFrame& frame);

    void note_lost_reference(bool is_of_next) override;

    /// For each frame that comes out.
    bool is_damaged(const AVCodecContext& decoder, const AVFrame& frame);

private:
    void suspect(int64_t time);

    std::mutex mutex_;
    std::deque<int64_t> suspects_;
};

}  // namespace vidweir
