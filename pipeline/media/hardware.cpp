#include "pipeline/media/hardware.hpp"

#include <spdlog/spdlog.h>

#include <atomic>
#include <mutex>

extern "C" {
#include <libavutil/hwcontext.h>
}

namespace vidweir {
namespace {

/// Of one frame from each decoder that uses hardware unasked.
std::atomic<int64_t> pixels_in_hardware = 0;

}  // namespace

OwnedBuffer hardware_device(AVHWDeviceType type) {
    using Clock = std::chrono::steady_clock;
    struct Known {
        AVBufferRef* device = nullptr;
        std::string fault;
        Clock::time_point next_attempt;
    };
    static std::mutex mutex;
    // They are never closed, since a driver may be gone before we are.
    static auto& devices = *new std::map<AVHWDeviceType, Known>;
    const std::scoped_lock lock(mutex);
    Known& known = devices[type];
    if (known.device == nullptr && Clock::now() >= known.next_attempt) {
        forget_complaints();
        known.fault = failure_text(av_hwdevice_ctx_create(&known.device, type, nullptr, nullptr, 0));
        known.next_attempt = Clock::now() + std::chrono::minutes(1);
    }
    if (known.device == nullptr) {
        throw Error("{}", known.fault);
    }
    return OwnedBuffer(allocated(av_buffer_ref(known.device)));
}

HardwareDecoding::HardwareDecoding(AVCodecContext& decoder, std::string kind, bool is_asked_for)
    : kind_(std::move(kind)),
      complains_(is_asked_for),
      is_asked_for_(is_asked_for),
      type_(kind_ == "nvdec" ? AV_HWDEVICE_TYPE_CUDA : AV_HWDEVICE_TYPE_VAAPI) {
    const AVCodecHWConfig* offer = nullptr;
    for (int index = 0; (offer = avcodec_get_hw_config(decoder.codec, index)) != nullptr; ++index) {
        format_ = offer->device_type == type_ ? offer->pix_fmt : format_;
    }
    if (format_ == AV_PIX_FMT_NONE) {
        fall_back(fmt::format("FFmpeg's {} decoder cannot use it", decoder.codec->name));
    }
}

HardwareDecoding::~HardwareDecoding() {
    pixels_in_hardware -= claimed_pixels_;
}

bool HardwareDecoding::claim_room(const AVCodecContext& decoder) {
    // A smaller picture takes less to decode than to fetch.
    constexpr int64_t fewest_pixels = 1280L * 720;
    // A GPU has few decoders, which other programs may want too. A large one kept up with twice this at 30 frames a
    // second.
    constexpr int64_t room = 16L * 1920 * 1088;
    pixels_in_hardware -= std::exchange(claimed_pixels_, 0);
    const int64_t pixels = int64_t{decoder.width} * decoder.height;
    if (pixels < fewest_pixels || decoder.codec_id == AV_CODEC_ID_MJPEG) {
        return false;
    }
    if (pixels_in_hardware.fetch_add(pixels) + pixels > room) {
        pixels_in_hardware -= pixels;
        return false;
    }
    claimed_pixels_ = pixels;
    return true;
}

AVPixelFormat HardwareDecoding::choose(AVCodecContext& decoder, const AVPixelFormat* offered) noexcept {
    const AVPixelFormat* software = offered;
    bool is_offered = false;
    for (; (av_pix_fmt_desc_get(*software)->flags & AV_PIX_FMT_FLAG_HWACCEL) != 0; ++software) {
        is_offered = is_offered || *software == format_;
    }
    if (format_ == AV_PIX_FMT_NONE || !(is_asked_for_ || claim_room(decoder))) {
        return *software;
    }
    try {
        if (!is_offered || av_match_name(av_get_pix_fmt_name(*software), "yuv420p,yuvj420p,yuv420p10le") == 0) {
            throw Error("it does not take this {}x{} {}", decoder.width, decoder.height,
                        av_get_pix_fmt_name(*software));
        }
        if (decoder.hw_device_ctx == nullptr) {
            decoder.hw_device_ctx = hardware_device(type_).release();
        }
        return format_;
    } catch (const std::exception& failure) {
        fall_back(failure.what());
        return *software;
    }
}

void HardwareDecoding::fall_back(std::string_view reason) {
    pixels_in_hardware -= std::exchange(claimed_pixels_, 0);
    spdlog::log(std::exchange(complains_, false) ? spdlog::level::warn : spdlog::level::debug,
                "decoding in software, not with {}: {}", kind_, reason);
}

bool is_hardware(const AVCodec& encoder) {
    return (encoder.capabilities & (AV_CODEC_CAP_HARDWARE | AV_CODEC_CAP_HYBRID)) != 0;
}

void prepare_uploads(AVCodecContext& encoder) {
    if (!std::string_view(encoder.codec->name).ends_with("_vaapi")) {
        return;
    }
    OwnedBuffer pool(allocated(av_hwframe_ctx_alloc(hardware_device(AV_HWDEVICE_TYPE_VAAPI).get())));
    auto& frames = *reinterpret_cast<AVHWFramesContext*>(pool->data);
    frames.sw_format = encoder.pix_fmt;
    frames.format = encoder.pix_fmt = AV_PIX_FMT_VAAPI;
    frames.width = encoder.width;
    frames.height = encoder.height;
    check(av_hwframe_ctx_init(pool.get()), "cannot hold frames on the GPU");
    encoder.hw_frames_ctx = pool.release();
}

OwnedFrame uploaded(const AVCodecContext& encoder, OwnedFrame frame) {
    if (encoder.hw_frames_ctx == nullptr) {
        return frame;
    }
    OwnedFrame there = new_frame();
    check(av_hwframe_get_buffer(encoder.hw_frames_ctx, there.get(), 0), "cannot hold a frame on the GPU");
    check(av_hwframe_transfer_data(there.get(), frame.get(), 0), "cannot send a frame to the GPU");
    check(av_frame_copy_props(there.get(), frame.get()), "cannot send a frame to the GPU");
    return there;
}

}  // namespace vidweir
