#include "pipeline/media/decoder.hpp"

extern "C" {
#include <libavutil/cpu.h>
#include <libavutil/hwcontext.h>
}

#include "pipeline/media/versions.hpp"
#include "pipeline/support/arithmetic.hpp"

namespace vidweir {

namespace {

int64_t frame_duration(const Track& track) {
    return std::max<int64_t>(1, av_rescale_q(1, av_inv_q(rational(track.frame_rate)), rational(track.time_base)));
}

}  // namespace

VideoDecoder::VideoDecoder(const Demuxer& demuxer, const InputSettings& settings, FrameMemory memory)
    : memory_(std::move(memory)),
      matrix_(settings.matrix),
      range_(settings.range),
      live_(settings.live),
      finds_rate_(!demuxer.was_probed()) {
    open(demuxer, settings);
}

void VideoDecoder::open(const Demuxer& demuxer, const InputSettings& settings) {
    const Track& track = demuxer.source().video;
    pixel_aspect_ = demuxer.pixel_aspect();
    orientation_ = track.orientation;
    usual_duration_ = frame_duration(track);
    context_ = new_decoder(track);
    context_->opaque = static_cast<LostReferences*>(this);
    context_->get_buffer2 = allocate;
    allow_threaded_allocation(*context_);
    // Each thread holds frames of its own, and past this many the gain is small.
    constexpr int most_threads = 8;
    context_->thread_count = av_cpu_count() < most_threads ? 0 : most_threads;
    // Each frame thread delays by a frame, so a stream gets them only where one core could not keep up.
    constexpr int most_pixels_for_one_core = 3'000'000;
    if (live_ && context_->width * context_->height <= most_pixels_for_one_core) {
        context_->thread_type = FF_THREAD_SLICE;
        context_->thread_count = memory_.threads > 0 ? std::min(memory_.threads, most_threads) : context_->thread_count;
    }
    choose_hardware(settings);
    // The kernels read from any address, so a crop need not leave columns behind for the sake of alignment.
    context_->flags |= AV_CODEC_FLAG_UNALIGNED;
    if (context_->codec_id == AV_CODEC_ID_MJPEG) {
        // Otherwise the rest of a broken JPEG is silently whatever the memory held.
        context_->err_recognition |= AV_EF_EXPLODE;
    }
    forget_complaints();
    check(avcodec_open2(context_.get(), nullptr, nullptr), "the video cannot be decoded");
}

VideoDecoder& VideoDecoder::owner_of(const AVCodecContext& context) {
    return *static_cast<VideoDecoder*>(static_cast<LostReferences*>(context.opaque));
}

void VideoDecoder::choose_hardware(const InputSettings& settings) {
    // Hardware saves CPU time but is slower than many cores, so it is for streams. It does not tell of damage, so it is
    // not for networks that lose packets.
    const auto transport = settings.options.find("rtsp_transport");
    const bool loses_packets =
        av_match_name(settings.url.substr(0, settings.url.find(':')).c_str(), "udp,rtp,srt") != 0 ||
        (transport != settings.options.end() && transport->second != "tcp");
    const bool is_auto = settings.decoder == "auto";
    if (is_auto ? memory_.is_for_nvidia && live_ && !loses_packets : settings.decoder != "software") {
        hardware_.emplace(*context_, is_auto ? "nvdec" : settings.decoder, !is_auto);
        context_->get_format = [](AVCodecContext* context, const AVPixelFormat* offered) {
            return owner_of(*context).hardware_->choose(*context, offered);
        };
    }
}

OwnedFrame VideoDecoder::fetched(const AVFrame& frame) {
    const AVPixelFormat stored = reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format;
    OwnedFrame here = new_frame();
    if (const PixelFormat* pixels = known_format(stored)) {
        here = view_of(memory_.pool.frame(untagged_format(*pixels, {frame.width, frame.height})));
    }
    check(av_hwframe_transfer_data(here.get(), &frame, 0), "cannot fetch a frame from the GPU's decoder");
    check(av_frame_copy_props(here.get(), &frame), "cannot hold a frame");
    here->opaque = known_format(stored) != nullptr ? this : nullptr;
    return here;
}

int VideoDecoder::allocate(AVCodecContext* context, AVFrame* frame, int flags) noexcept {
    VideoDecoder* self = &owner_of(*context);
    self->note_begun(*frame);
    const PixelFormat* pixels = known_format(static_cast<AVPixelFormat>(frame->format));
    if (pixels == nullptr || (context->codec->capabilities & AV_CODEC_CAP_DR1) == 0) {
        return avcodec_default_get_buffer2(context, frame, flags);
    }

    try {
        Size size{frame->width, frame->height};
        std::array<int, AV_NUM_DATA_POINTERS> alignments{};
        avcodec_align_dimensions2(context, &size.width, &size.height, alignments.data());
        // Some decoders count on chroma's stride being exactly half of luma's.
        size.width = round_up(size.width, 2 * FramePool::row_alignment);
        for (int index = 0; index < pixels->plane_count(); ++index) {
            const Size bytes = pixels->plane_bytes(index, size);
            const Plane plane = self->memory_.pool.plane(bytes);
            frame->buf[index] = buffer_of(plane, plane.stride * bytes.height + plane.slack, 0);
            frame->data[index] = plane.data;
            frame->linesize[index] = static_cast<int>(plane.stride);
        }
        frame->opaque = self;
        mark(*context, *frame);
        return 0;
    } catch (const std::exception&) {
        av_frame_unref(frame);
        return AVERROR(ENOMEM);
    }
}

void VideoDecoder::note_failure(int status) {
    if (status == AVERROR(ENOMEM)) {
        throw Error("out of memory while decoding; free some, or use a smaller picture");
    }
    ++damaged_;
    broken_ = true;
    last_failure_ = failure_text(status);
}

void VideoDecoder::send(const AVPacket* packet) {
    forget_complaints();
    if (packet == nullptr || packet->size > 0) {
        if (const int status = avcodec_send_packet(context_.get(), packet); status < 0 && status != AVERROR_EOF) {
            note_failure(status);
        }
    }
}

std::optional<Frame> VideoDecoder::receive(Source& source) {
    // Each of the decoder's threads may have one failure to report.
    constexpr int most_failures = 64;
    for (int failures = 0; failures < most_failures;) {
        OwnedFrame frame = new_frame();
        const int status = avcodec_receive_frame(context_.get(), frame.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
            break;
        }
        if (status < 0) {
            ++failures;
            note_failure(status);
        } else if (is_fit_to_show(*frame)) {
            set_time(*frame);
            return adopt(std::move(frame), source);
        }
    }
    return std::nullopt;
}

bool VideoDecoder::is_fit_to_show(const AVFrame& frame) {
    const bool is_damaged = DamageWatch::is_damaged(*context_, frame);
    broken_ = is_damaged || (broken_ && !is_keyframe(frame));
    damaged_ += is_damaged || (live_ && broken_) ? 1 : 0;
    if (is_keyframe(frame)) {
        context_->skip_frame = AVDISCARD_DEFAULT;
    }
    return !live_ || !broken_;
}

void VideoDecoder::set_time(AVFrame& frame) {
    frame.pts = frame.best_effort_timestamp;
    if (frame.pts == AV_NOPTS_VALUE) {
        frame.pts = last_time_.value_or(0) + last_duration_;
    } else if (!live_ && last_time_ && frame.pts <= *last_time_) {
        frame.pts = *last_time_ + 1;
    }
    last_time_ = frame.pts;
    last_duration_ = duration_of(frame) = duration_of(frame) > 0 ? duration_of(frame) : usual_duration_;
}

Frame VideoDecoder::adopt(OwnedFrame frame, Source& source) {
    if (frame->hw_frames_ctx != nullptr) {
        frame = fetched(*frame);
        if (!described_) {
            source.decoder = hardware_.value().kind();
            source.planar_pixels = known_format(context_->sw_pix_fmt);
        }
    }
    if (pixel_aspect_.num > 0) {
        frame->sample_aspect_ratio = pixel_aspect_;
    }
    const auto stored = static_cast<AVPixelFormat>(frame->format);
    const PixelFormat* known = known_format(stored);
    VideoFormat format = retagged(format_of(*frame, known != nullptr ? *known : stand_in_for(stored)), matrix_, range_);
    const Fields fields = fields_of(*frame);
    format.is_interlaced = is_interlaced_ = is_interlaced_ || fields != Fields::progressive;
    const AVFrameSideData* own = av_frame_get_side_data(frame.get(), AV_FRAME_DATA_DISPLAYMATRIX);
    format.orientation = own != nullptr ? orientation_of(own->data) : orientation_;
    // A photo's is for itself alone, but video may have one on its keyframes only.
    if ((context_->codec_descriptor->props & AV_CODEC_PROP_REORDER) != 0) {
        orientation_ = format.orientation;
    }
    if (!std::exchange(described_, true)) {
        OwnedParameters tags = parameters_of(*source.video.parameters);
        tags->format = stored;
        tags->color_space = frame->colorspace;
        tags->color_primaries = frame->color_primaries;
        tags->color_trc = frame->color_trc;
        source.video.parameters = std::move(tags);
        if (const Ratio rate = ratio_of(context_->framerate); finds_rate_ && rate.value() >= 1 && rate.value() <= 240) {
            source.video.frame_rate = rate;
        }
        source.rare_format = known != nullptr ? "" : av_get_pix_fmt_name(stored);
    }
    if (known == nullptr) {
        Frame repacked = memory_.pool.frame(format);
        repacker_.repack(*frame, *view_of(repacked), format);
        repacked.time = frame->pts;
        repacked.duration = duration_of(*frame);
        repacked.fields = fields;
        return repacked;
    }
    const bool must_move = memory_.required && frame->opaque != this;
    Frame view = view_of(std::move(frame), format);
    view.fields = fields;
    return must_move ? memory_.pool.copy(view) : view;
}

}  // namespace vidweir
