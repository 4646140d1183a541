#pragma once

#include "pipeline/media/damage.hpp"
#include "pipeline/media/demuxer.hpp"
#include "pipeline/media/frames.hpp"
#include "pipeline/media/hardware.hpp"

namespace vidweir {

/// Turns video packets into frames whose times rise. Damaged pictures are counted, and skipped if they cannot be
/// mended.
class VideoDecoder : private DamageWatch {
public:
    VideoDecoder(const Demuxer& demuxer, const InputSettings& settings, FrameMemory memory);

    /// Takes up the demuxer's video. After an end, the times of what follows go on rising.
    void open(const Demuxer& demuxer, const InputSettings& settings);

    /// Null means the end. `receive` must have returned nothing since the last call.
    void send(const AVPacket* packet);
    /// Notes the first frame's tags in `source`.
    std::optional<Frame> receive(Source& source);

    void skip_to_keyframe() { context_->skip_frame = AVDISCARD_NONKEY; }

    /// Forgets all frames, for a keyframe that does not follow on from them.
    void restart() { avcodec_flush_buffers(context_.get()); }

    /// How many frames it is known to hold back to put them in order.
    [[nodiscard]] int reordered() const { return context_->has_b_frames; }

    [[nodiscard]] int damaged_count() const { return damaged_; }
    /// Why the last packet that failed did so.
    [[nodiscard]] const std::string& last_failure() const { return last_failure_; }

private:
    static int allocate(AVCodecContext* context, AVFrame* frame, int flags) noexcept;
    static VideoDecoder& owner_of(const AVCodecContext& context);
    void choose_hardware(const InputSettings& settings);
    /// The same frame in our memory.
    OwnedFrame fetched(const AVFrame& frame);
    void note_failure(int status);
    bool is_fit_to_show(const AVFrame& frame);
    void set_time(AVFrame& frame);
    Frame adopt(OwnedFrame frame, Source& source);

    FrameMemory memory_;
    std::optional<Matrix> matrix_;
    std::optional<Range> range_;
    AVRational pixel_aspect_{};
    Orientation orientation_;
    int64_t usual_duration_ = 1;
    /// Before the decoder, whose threads use it.
    std::optional<HardwareDecoding> hardware_;
    OwnedCodec context_;
    Repacker repacker_;
    std::optional<int64_t> last_time_;
    int64_t last_duration_ = 0;
    bool live_;
    bool finds_rate_;
    /// Whether frames rest on a damaged one.
    bool broken_ = false;
    bool described_ = false;
    /// Once a frame was, so that mixed video keeps one plan.
    bool is_interlaced_ = false;
    int damaged_ = 0;
    std::string last_failure_;
};

}  // namespace vidweir
