#pragma once

#include "pipeline/media/ffmpeg.hpp"

namespace vidweir {

using OwnedBuffer = std::unique_ptr<AVBufferRef, Release<AVBufferRef, av_buffer_unref>>;

/// The one device of its kind that all decoders and encoders share. Throws if it cannot be opened, which is not tried
/// again for a minute.
OwnedBuffer hardware_device(AVHWDeviceType type);

/// Decodes on NVDEC or VA-API where that works, and leaves all else to the software in the same decoder.
class HardwareDecoding {
public:
    /// For a decoder that is not yet open. `kind` is "nvdec" or "vaapi". If it `is_asked_for`, the log says why it is
    /// not used; if not, it is used only where it pays.
    HardwareDecoding(AVCodecContext& decoder, std::string kind, bool is_asked_for);
    ~HardwareDecoding();
    HardwareDecoding(const HardwareDecoding&) = delete;
    HardwareDecoding& operator=(const HardwareDecoding&) = delete;

    /// For the decoder's `get_format`, which is asked again without a format that then fails.
    AVPixelFormat choose(AVCodecContext& decoder, const AVPixelFormat* offered) noexcept;

    [[nodiscard]] const std::string& kind() const { return kind_; }

private:
    /// Whether it pays for this picture, and the hardware has room for it.
    bool claim_room(const AVCodecContext& decoder);
    void fall_back(std::string_view reason);

    std::string kind_;
    bool complains_;
    bool is_asked_for_;
    AVPixelFormat format_ = AV_PIX_FMT_NONE;
    AVHWDeviceType type_;
    int64_t claimed_pixels_ = 0;
};

/// Whether an encoder runs on a GPU.
bool is_hardware(const AVCodec& encoder);

/// For such an encoder that is not yet open. If it takes only frames on the GPU, it is set up for those.
void prepare_uploads(AVCodecContext& encoder);

/// The frame, where the encoder takes it.
OwnedFrame uploaded(const AVCodecContext& encoder, OwnedFrame frame);

}  // namespace vidweir
