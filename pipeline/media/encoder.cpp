#include "pipeline/media/encoder.hpp"

#include <spdlog/spdlog.h>

#include "pipeline/media/frames.hpp"
#include "pipeline/media/hardware.hpp"
#include "pipeline/media/versions.hpp"
#include "pipeline/support/arithmetic.hpp"
#include "pipeline/video/frame_pool.hpp"

namespace vidweir {
namespace {

/// The source's own where the codec and the container can hold times freely, else one tick a frame.
void set_clock(AVCodecContext& context, const Encoding& encoding, const Track& source) {
    context.framerate = rational(source.frame_rate);
    std::vector<AVRational> rates = abilities_of(encoding.codec()).frame_rates;
    if (!rates.empty()) {
        rates.push_back({0, 0});
        context.framerate = rates.at(av_find_nearest_q_idx(context.framerate, rates.data()));
    }
    // Viewers take a shorter delay than a fiftieth of a second for a tenth.
    constexpr int fastest_gif = 50;
    const bool is_too_fast = encoding.codec().id == AV_CODEC_ID_GIF && source.frame_rate.value() > fastest_gif;
    context.framerate = is_too_fast ? AVRational{fastest_gif, 1} : context.framerate;
    context.time_base =
        encoding.has_fixed_rate() || is_too_fast ? av_inv_q(context.framerate) : rational(source.time_base);
    constexpr int finest_mpeg4_clock = 60000;
    if (encoding.codec().id == AV_CODEC_ID_MPEG4 && context.time_base.den > finest_mpeg4_clock) {
        context.time_base = {1, finest_mpeg4_clock};
    }
}

/// FFmpeg's own encoders aim for 200 kbit/s at any size unless they are told otherwise.
void set_quality(AVCodecContext& context, Options& options) {
    const bool needs_one =
        av_match_name(context.codec->name, "mjpeg,mpeg1video,mpeg2video,mpeg4,flv,msmpeg4,wmv2") != 0 &&
        !options.contains("b") && !options.contains("global_quality");
    if (needs_one || options.contains("q")) {
        const std::string quantiser = options.contains("q") ? options.extract("q").mapped() : "2";
        options["global_quality"] = fmt::format("({})*{}", quantiser, FF_QP2LAMBDA);
        context.flags |= AV_CODEC_FLAG_QSCALE;
    }
}

void ask_for_low_delay(AVCodecContext& context, Dictionary& options) {
    // The stream asks for keyframes by the clock, since a camera's rate is not what it says.
    constexpr int longest_group = 600;
    context.gop_size = longest_group;
    context.max_b_frames = 0;
    context.thread_type = FF_THREAD_SLICE;
    const std::string_view name = context.codec->name;
    if (name.starts_with("libx26")) {
        options.set_default("preset", "ultrafast");
        options.set_default("tune", "zerolatency");
        options.set_default("forced-idr", "1");
    } else if (name.ends_with("_nvenc")) {
        options.set_default("tune", "ull");
        options.set_default("delay", "0");
        options.set_default("forced-idr", "1");
    } else if (name.starts_with("libvpx")) {
        options.set_default("deadline", "realtime");
        options.set_default("cpu-used", "8");
        options.set_default("lag-in-frames", "0");
    }
}

/// FFmpeg's own compressors may count on aligned rows. A plane that came cropped or raw, and was passed on as it is,
/// need not have them.
bool can_read(const AVCodecContext& context, const AVFrame& frame) {
    uintptr_t bits = 0;
    for (int plane = 0; plane < max_planes; ++plane) {
        bits |= std::bit_cast<uintptr_t>(frame.data[plane]) | static_cast<uintptr_t>(frame.linesize[plane]);
    }
    return bits % FramePool::row_alignment == 0 ||
           av_match_name(context.codec->name, "libx264,libx265,rawvideo,wrapped_avframe") != 0;
}

}  // namespace

struct VideoEncoder::State {
    OwnedCodec context;
    AVRational source_base;
    /// Of its frames in memory.
    AVPixelFormat pixels = AV_PIX_FMT_NONE;
    bool repeats_header = false;
    /// Whether the codec cannot hold the source's rate.
    bool is_slower = false;
    Repacker repacker{};
    std::optional<int64_t> last_time{};
    /// Encoders lose these, and without its duration a player drops the last frame.
    std::map<int64_t, int64_t> durations{};

    std::vector<Packet> encode(const AVFrame* frame) {
        std::vector<Packet> packets = vidweir::encode(*context, frame);
        for (Packet& packet : packets) {
            OwnedPacket changed(allocated(av_packet_clone(packet.data.get())));
            if (const auto duration = durations.extract(changed->pts)) {
                changed->duration = duration.mapped();
            }
            // Those of frames that the encoder has left out.
            durations.erase(durations.begin(), durations.lower_bound(changed->dts));
            if (repeats_header && packet.is_keyframe) {
                prepend_header({context->extradata, static_cast<size_t>(context->extradata_size)}, *changed);
            }
            packet.data = std::move(changed);
        }
        return packets;
    }
};

VideoEncoder::VideoEncoder(const Encoding& encoding, const Source& source, const PixelFormat& input,
                           const VideoFormat& format, int threads) {
    try {
        open(encoding, source, input, format, threads);
    } catch (const Error& failure) {
        if (!is_hardware(encoding.codec())) {
            throw;
        }
        const Encoding software = encoding.in_software();
        const std::string_view reason = failure.what();
        spdlog::warn("encoding with {}, not {}: {}", software.codec().name, encoding.codec().name,
                     reason.substr(0, reason.rfind("; ")));
        open(software, source, *format.pixels, format, threads);
    }
}

void VideoEncoder::open(const Encoding& encoding, const Source& source, const PixelFormat& input,
                        const VideoFormat& format, int threads) {
    state_ = std::make_unique<State>(
        State{OwnedCodec(allocated(avcodec_alloc_context3(&encoding.codec()))), rational(source.video.time_base)});
    AVCodecContext& context = *state_->context;
    state_->pixels = context.pix_fmt = static_cast<AVPixelFormat>(encoding.stored_format(input));
    describe_to(context, format, *source.video.parameters);
    set_clock(context, encoding, source.video);
    state_->is_slower = av_cmp_q(context.framerate, rational(source.video.frame_rate)) < 0;
    // One thread keeps up with about 1080p at the defaults. Who chooses another codec or preset may need more.
    const bool is_light =
        std::string_view(context.codec->name) == "libx264" && !encoding.codec_options().contains("preset");
    context.thread_count = is_light ? threads * divide_up(context.width * context.height, 1920 * 1088) : 0;
    prepare_uploads(context);
    if (encoding.has_global_header()) {
        context.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    Options chosen = encoding.codec_options();
    set_quality(context, chosen);
    Dictionary options(chosen);
    if (encoding.settings().live) {
        ask_for_low_delay(context, options);
        state_->repeats_header = encoding.has_global_header() &&
                                 (context.codec_id == AV_CODEC_ID_H264 || context.codec_id == AV_CODEC_ID_HEVC);
    }
    if (std::string_view(context.codec->name).starts_with("libx26")) {
        // Their own default looks 40 frames ahead, which at 1080p takes over 400 MB and most of a job's time.
        options.set_default("preset", "veryfast");
    }
    if (std::string_view(context.codec->name) == "libx265") {
        // It writes to standard error by itself.
        options.set_default("x265-params", "log-level=error");
    }
    forget_complaints();
    if (const int status = avcodec_open2(&context, nullptr, options.address()); status < 0) {
        const std::string message =
            fmt::format("{} cannot encode {}: {}", encoding.codec().name, describe(format), failure_text(status));
        if (encoding.codec_options().empty()) {
            throw Error("{}; choose another codec, size or pixel format", message);
        }
        throw UsageError("{}; check the codec's options", message);
    }
    track_ = {parameters_of(context), ratio_of(context.time_base), source.video.language, ratio_of(context.framerate)};
}

VideoEncoder::~VideoEncoder() = default;

std::vector<Packet> VideoEncoder::encode(const Frame& frame, bool as_keyframe) {
    const AVCodecContext& context = *state_->context;
    const auto rescaled = [&](int64_t time) { return av_rescale_q(time, state_->source_base, context.time_base); };
    if (state_->is_slower && !as_keyframe && rescaled(frame.time) < state_->last_time) {
        return {};
    }
    OwnedFrame picture = view_of(frame);
    if (const bool repacks = picture->format != state_->pixels; repacks || !can_read(context, *picture)) {
        const OwnedFrame made = std::exchange(picture, new_frame());
        picture->format = state_->pixels;
        picture->width = context.width;
        picture->height = context.height;
        check(av_frame_get_buffer(picture.get(), 0), "cannot hold a frame");
        if (repacks) {
            state_->repacker.repack(*made, *picture, frame.format);
        } else {
            check(av_frame_copy(picture.get(), made.get()), "cannot copy a frame");
        }
    }
    picture->color_range = context.color_range;
    picture->colorspace = context.colorspace;
    picture->color_primaries = context.color_primaries;
    picture->color_trc = context.color_trc;
    picture->chroma_location = context.chroma_sample_location;
    picture->sample_aspect_ratio = context.sample_aspect_ratio;
    picture->pict_type = as_keyframe ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    picture->quality = context.global_quality;

    picture->pts = std::max(rescaled(frame.time), state_->last_time.value_or(-1) + 1);
    state_->last_time = picture->pts;
    state_->durations[picture->pts] = duration_of(*picture) = std::max<int64_t>(1, rescaled(frame.duration));
    return state_->encode(uploaded(context, std::move(picture)).get());
}

std::vector<Packet> VideoEncoder::finish() {
    return state_->encode(nullptr);
}

}  // namespace vidweir
