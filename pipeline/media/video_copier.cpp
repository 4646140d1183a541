#include "pipeline/media/video_copier.hpp"

namespace vidweir {
namespace {

constexpr AVRational copy_clock{1, 90000};

/// The parameter sets that a keyframe brings, if it does.
std::vector<uint8_t> header_in(const AVPacket& keyframe, const AVCodecParameters& parameters) {
    const OwnedPacket packet(allocated(av_packet_clone(&keyframe)));
    const PacketFilter filter = new_packet_filter("extract_extradata", parameters);
    size_t size = 0;

    const uint8_t* header = pass_through(*filter, *packet)
                                ? av_packet_get_side_data(packet.get(), AV_PKT_DATA_NEW_EXTRADATA, &size)
                                : nullptr;
    return {header, header + size};
}

}  // namespace

VideoCopier::VideoCopier(const Track& track) : track_(track), source_base_(rational(track.time_base)) {
    track_.time_base = ratio_of(copy_clock);
    if (const AVCodecID id = track.parameters->codec_id; id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC) {
        if (track.parameters->extradata_size > 0 && track.parameters->extradata[0] == 1) {
            unboxer_ =
                new_packet_filter(id == AV_CODEC_ID_H264 ? "h264_mp4toannexb" : "hevc_mp4toannexb", *track.parameters);
            track_.parameters = parameters_of(*unboxer_->par_out);
        }
        context_ = new_decoder(track_);
        parser_ = {allocated(av_parser_init(id)), av_parser_close};
        parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
    }
}

std::optional<Packet> VideoCopier::take(const Packet& packet, int reordered) {
    OwnedPacket copy(allocated(av_packet_clone(packet.data.get())));
    if (copy->size == 0 || (unboxer_ && !pass_through(*unboxer_, *copy))) {
        return std::nullopt;
    }
    const bool is_keyframe = parse(*copy);
    if (is_keyframe && parser_) {
        describe(*copy);
    }
    has_begun_ = has_begun_ || is_keyframe;
    if (!has_begun_) {
        return std::nullopt;
    }
    av_packet_rescale_ts(copy.get(), source_base_, copy_clock);
    copy->flags = is_keyframe ? AV_PKT_FLAG_KEY : 0;
    copy->duration =
        copy->duration > 0 ? copy->duration : av_rescale_q(1, av_inv_q(rational(track_.frame_rate)), copy_clock);
    if (copy->pts == AV_NOPTS_VALUE) {
        copy->pts = copy->dts != AV_NOPTS_VALUE ? copy->dts : last_decoded_.value_or(0) + copy->duration;
    }
    last_decoded_ = copy->dts = copy->dts != AV_NOPTS_VALUE ? copy->dts : time_of_decoding(copy->pts, reordered);
    const double seconds = static_cast<double>(copy->pts) * av_q2d(copy_clock);
    return Packet{std::move(copy), packet.track, seconds, 0, is_keyframe, packet.bytes};
}

bool VideoCopier::parse(const AVPacket& packet) {
    if (!parser_) {
        return (packet.flags & AV_PKT_FLAG_KEY) != 0;
    }
    uint8_t* frame = nullptr;
    int size = 0;
    av_parser_parse2(parser_.get(), context_.get(), &frame, &size, packet.data, packet.size, packet.pts, packet.dts,
                     packet.pos);
    return parser_->key_frame == 1 && parser_->width > 0;
}

void VideoCopier::describe(AVPacket& keyframe) {
    const AVCodecParameters& known = *track_.parameters;

    const std::tuple picture(parser_->width, parser_->height, parser_->format, context_->profile);
    const std::vector<uint8_t> header = header_in(keyframe, known);
    if (header.empty()) {
        // So that a receiver can join here.
        prepend_header({known.extradata, static_cast<size_t>(known.extradata_size)}, keyframe);
    }
    if (has_begun_ && std::tuple(known.width, known.height, known.format, known.profile) == picture) {
        return;
    }
    OwnedParameters fresh = parameters_of(known);
    if (!header.empty()) {
        av_freep(&fresh->extradata);
        fresh->extradata = static_cast<uint8_t*>(allocated(av_mallocz(header.size() + AV_INPUT_BUFFER_PADDING_SIZE)));
        fresh->extradata_size = static_cast<int>(std::ranges::copy(header, fresh->extradata).out - fresh->extradata);
    }
    std::tie(fresh->width, fresh->height, fresh->format, fresh->profile) = picture;
    track_.parameters = std::move(fresh);
}

/// Frames are decoded in the rhythm in which they are shown, but so many frames earlier.
int64_t VideoCopier::time_of_decoding(int64_t shown, int reordered) {
    constexpr int most_reordered = 16;
    const bool has_jumped = last_decoded_ && std::abs(shown - *last_decoded_) > 2L * copy_clock.den;
    if (has_jumped) {
        not_yet_shown_ = {};
        last_decoded_.reset();
    }
    reordered_ = std::min(most_reordered, std::max(reordered, reordered_ + (shown < last_decoded_ ? 1 : 0)));
    not_yet_shown_.push(shown);
    const int64_t earliest = not_yet_shown_.top();
    const int64_t lacking = reordered_ + 1 - static_cast<int64_t>(not_yet_shown_.size());
    if (lacking <= 0) {
        not_yet_shown_.pop();
    }
    const int64_t time = earliest - lacking * av_rescale_q(1, av_inv_q(rational(track_.frame_rate)), copy_clock);
    return last_decoded_ ? std::max(time, *last_decoded_ + 1) : time;
}

}  // namespace vidweir
