#include "pipeline/media/demuxer.hpp"

#include <spdlog/spdlog.h>

#include <span>
#include <thread>

#include "pipeline/media/audio.hpp"
#include "pipeline/media/input_options.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/media/track_choice.hpp"
#include "pipeline/support/arithmetic.hpp"
#include "pipeline/support/stale_socket.hpp"

extern "C" {
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
}

namespace vidweir {
namespace {

std::string_view mend_for(int status) {
    if (status == AVERROR(ENOENT) || status == AVERROR(EISDIR)) {
        return "check the name";
    }
    if (status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN) {
        return "check the user and the password";
    }
    if (status == AVERROR_PROTOCOL_NOT_FOUND) {
        return "check the address, or use an FFmpeg that has this protocol";
    }
    if (status == AVERROR(EACCES)) {
        return "check its permissions";
    }
    return "check the name and the input's options";
}

void move_onto(Timeline& timeline, AVPacket& packet, AVRational base) {
    const auto in_microseconds = [&](int64_t time) { return av_rescale_q(time, base, microseconds); };
    // Times of showing go to and fro, so only those of decoding can reveal a jump.
    const int64_t offset =
        packet.dts == AV_NOPTS_VALUE
            ? timeline.offset_of(packet.stream_index)
            : timeline.offset_for(packet.stream_index, in_microseconds(packet.dts), in_microseconds(packet.duration));
    for (int64_t* time : {&packet.pts, &packet.dts}) {
        *time += *time == AV_NOPTS_VALUE ? 0 : av_rescale_q(offset, microseconds, base);
    }
}

/// A trimmed MP4 still holds sound from before its start, which other containers would play. The last of it primes the
/// decoder.
bool is_trimmed_away(const AVPacket& sound, double seconds) {
    constexpr double priming_seconds = 0.1;
    return (sound.flags & AV_PKT_FLAG_DISCARD) != 0 && seconds < -priming_seconds;
}

std::optional<std::string> short_raw_frame(const AVFormatContext& context, const AVPacket& packet) {
    if ((packet.flags & AV_PKT_FLAG_CORRUPT) == 0 || std::string_view(context.iformat->name) != "rawvideo") {
        return std::nullopt;
    }
    const AVCodecParameters& video = *context.streams[0]->codecpar;
    const auto pixels = static_cast<AVPixelFormat>(video.format);
    return fmt::format("a frame has only {} bytes, and {}x{} {} takes {} (check video_size and pixel_format)",
                       packet.size, video.width, video.height, av_get_pix_fmt_name(pixels),
                       av_image_get_buffer_size(pixels, video.width, video.height, 1));
}

void check_sizes(const AVFormatContext& context) {
    for (const AVStream* stream : std::span(context.streams, context.nb_streams)) {
        check_frame_size({std::max(1, stream->codecpar->width), std::max(1, stream->codecpar->height)});
    }
}

}  // namespace

Demuxer::Demuxer(InputSettings settings, Interrupt interrupt)
    : settings_(std::move(settings)), interrupt_(std::move(interrupt)) {
    start_media();

    const bool is_address = is_remote(settings_.url);
    if (!is_address) {
        settings_.timeout_seconds.reset();
    }
    if (!waits_for_caller(settings_)) {
        allow_time();
    }
    open();
    if (std::string_view(context_->iformat->name) == "mpegts") {
        parts_.emplace(*context_);
        open();
    }
    if (is_address && !settings_.live) {
        time_by_arrival();
    }
    probe();
    timeline_ = {choose_tracks(), (context_->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOFILE)) == 0};
    const auto path = local_path(settings_.url);
    std::error_code ignored;
    source_.runs_ahead = (path && std::filesystem::is_regular_file(*path, ignored)) || source_.seconds ||
                         av_match_name(context_->iformat->name, "lavfi,hls,dash") != 0;
    source_.has_times = (context_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0 &&
                        av_match_name(context_->iformat->name, "mpjpeg,mjpeg,rawvideo,jpeg_pipe,image2pipe") == 0;
}

void Demuxer::allow_time() {
    if (settings_.timeout_seconds) {
        deadline_ = std::chrono::steady_clock::now() +
                    std::chrono::milliseconds(std::llround(*settings_.timeout_seconds * 1000));
    }
}

std::string Demuxer::reason_for(int status) const {
    return is_overdue() ? fmt::format("it sent nothing for {} s", settings_.timeout_seconds.value())
                        : failure_text(status);
}

void Demuxer::give_up(std::string_view action, int status) const {
    const std::string cause = fmt::format("cannot {} '{}': {}", action, settings_.url, reason_for(status));
    if (is_overdue()) {
        throw Error("{}; check the camera, or give a longer --timeout", cause);
    }
    if (cause.contains("Picture size")) {
        throw Error("{}; each side must be from 1 to {} pixels, and FFmpeg takes about 260 million in all", cause,
                    max_frame_side);
    }
    if (status == AVERROR_INVALIDDATA || status == AVERROR_EOF || status == AVERROR(EINVAL)) {
        throw NotVideo("{}; it is damaged or not video; raw data needs --input-format and --input-option", cause);
    }
    throw Error("{}; {}", cause, mend_for(status));
}

/// Such a camera sends no times, and libavformat would take it for 25 frames a second.
void Demuxer::time_by_arrival() {
    if (av_match_name(context_->iformat->name, "mpjpeg,mjpeg,jpeg_pipe") != 0 && context_->nb_streams == 1 &&
        avio_size(context_->pb) <= 0) {
        context_->streams[0]->time_base = {1, 90000};
        av_opt_set_int(context_.get(), "use_wallclock_as_timestamps", 1, 0);
    }
}

void Demuxer::open() {
    const std::optional<std::string> pattern = test_pattern(settings_.url);
    const AVInputFormat* format = demuxer_named(parts_ ? "mpegts" : pattern ? "lavfi" : settings_.format);
    const bool is_device = format != nullptr && (format->flags & AVFMT_NOFILE) != 0;
    context_.reset();
    AVIOContext* part = parts_ ? parts_->begin_part() : nullptr;
    Dictionary options(settings_.options);
    if (part != nullptr) {
        set_part_options(settings_, *part, options);
    }
    set_input_defaults(settings_, options);
    if (const auto path = socket_path(settings_.url); path && !parts_ && settings_.options.contains("listen")) {
        remove_stale_socket(*path);
    }

    AVFormatContext* context = allocated(avformat_alloc_context());
    context->pb = part;
    context->opaque = &complaints_;
    context->interrupt_callback = {[](void* opaque) {
                                       const auto* self = static_cast<Demuxer*>(opaque);
                                       return self->interrupt_() || self->is_overdue() ? 1 : 0;
                                   },
                                   this};
    forget_complaints();
    const std::string url =
        pattern.value_or(is_device || is_camera(settings_.url) ? settings_.url : ffmpeg_url(settings_.url, false));
    if (is_camera(settings_.url)) {
        // A read that blocks in the driver never asks whether to give up.
        context->flags |= AVFMT_FLAG_NONBLOCK;
        format = format != nullptr ? format : demuxer_named("v4l2");
    }
    if (const int status = avformat_open_input(&context, url.c_str(), format, options.address()); status < 0) {
        give_up("open", status);
    }
    context_.reset(context);
    if (!parts_) {
        options.refuse_unknown(settings_.options, {context});
    }
}

void Demuxer::probe() {
    if (settings_.timeout_seconds) {
        // Probing looks at up to this much of a camera's video.
        deadline_ =
            std::chrono::steady_clock::now() + std::chrono::seconds(7 + std::lround(*settings_.timeout_seconds));
    }
    if (settings_.live && FrameJoiner::suits(*context_)) {
        // The session's description has said all that is needed.
        context_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
        joiner_.emplace();
        return;
    }
    // Probing decodes frames, so a size that the header gives away is refused before it.
    check_sizes(*context_);
    if (settings_.live && av_match_name(context_->iformat->name, "rawvideo,x11grab") != 0) {
        // All is known, and a second frame may be long in coming.
        AVStream& stream = *context_->streams[0];
        stream.r_frame_rate = stream.avg_frame_rate.num > 0 ? stream.avg_frame_rate : av_inv_q(stream.time_base);
        return;
    }
    if (const int status = avformat_find_stream_info(context_.get(), nullptr); status < 0) {
        give_up("read", status);
    }
    check_sizes(*context_);
}

std::optional<int64_t> Demuxer::choose_tracks() {
    video_ = main_video(*context_);
    if (video_ == nullptr) {
        throw NotVideo("'{}' has no video in it; give a video or a picture", settings_.url);
    }
    source_.video = track_of(*video_);
    const Ratio rate = ratio_of(av_guess_frame_rate(context_.get(), video_, nullptr));
    source_.video.frame_rate = rate.numerator > 0 && rate.value() <= 2000 ? rate : Ratio{25, 1};
    if (context_->duration > 0) {
        source_.seconds = static_cast<double>(context_->duration) / AV_TIME_BASE;
    }

    std::optional<int64_t> start;
    for (AVStream* stream : std::span(context_->streams, context_->nb_streams)) {
        const AVCodecParameters& parameters = *stream->codecpar;
        const bool is_sound = is_sound_for(*context_, *video_, *stream);
        if (stream == video_) {
            track_of_stream_[stream->index] = video_track;
        } else if (is_sound && parameters.sample_rate > 0 && parameters.ch_layout.nb_channels > 0) {
            track_of_stream_[stream->index] = count_of(source_.audio);
            source_.audio.push_back(track_of(*stream));
        } else {
            // Sound that has not begun is listened for, so that its loss can be told.
            stream->discard = is_sound ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
            if (parts_) {
                parts_->ignore(*stream);
            }
            continue;
        }
        if (stream->start_time != AV_NOPTS_VALUE) {
            const int64_t own = av_rescale_q(stream->start_time, stream->time_base, microseconds);
            start = std::min(own, start.value_or(own));
        }
    }
    return start;
}

bool Demuxer::open_next_part() {
    if (fault_ || !parts_ || !parts_->has_more()) {
        return false;
    }
    std::vector<Track> first = std::exchange(source_.audio, {});
    track_of_stream_.clear();
    next_audio_times_.clear();
    try {
        allow_time();
        open();
        probe();
        timeline_ = {choose_tracks().value_or(0) - std::llround(seconds_read_ * AV_TIME_BASE), false};
        fit_audio_to(std::move(first));
    } catch (const Error& failure) {
        fault_ = failure.what();
        if (!is_remote(settings_.url)) {
            *fault_ += fmt::format(" (the input option skip_initial_bytes={} starts there)", parts_->start());
        }
    }
    return !fault_;
}

void Demuxer::fit_audio_to(std::vector<Track> first) {
    for (int track = 0; track < count_of(source_.audio); ++track) {
        const AVCodecID codec = source_.audio[track].parameters->codec_id;
        const AVCodecID earlier = track < count_of(first) ? first[track].parameters->codec_id : AV_CODEC_ID_NONE;
        if (codec == earlier) {
            continue;
        }
        const std::string change = fmt::format("audio track {} changes from {} to {}", track + 1,
                                               avcodec_get_name(earlier), avcodec_get_name(codec));
        // A stream gets a sender's new sound by connecting again.
        if (settings_.live ? is_remote(settings_.url) : !settings_.salvage) {
            throw Error("{}", change);
        }
        const int index = std::ranges::find(track_of_stream_, track, [](const auto& it) { return it.second; })->first;
        leave_out(index, change);
    }
    source_.audio = std::move(first);
}

void Demuxer::leave_out(int index, std::string_view reason) {
    AVStream& stream = *context_->streams[index];
    track_of_stream_.erase(index);
    if (std::exchange(stream.discard, AVDISCARD_ALL) != AVDISCARD_ALL && is_sound_for(*context_, *video_, stream)) {
        spdlog::warn("'{}' goes on without some sound: {}", settings_.url, reason);
    }
}

std::optional<Packet> Demuxer::read() {
    while (joined_.empty()) {
        std::optional<Packet> packet = read_any();
        if (!joiner_ || !packet || packet->track != video_track) {
            return packet;
        }
        std::ranges::move(joiner_->add(std::move(*packet)), std::back_inserter(joined_));
    }
    Packet frame = std::move(joined_.front());
    joined_.pop_front();
    return frame;
}

std::optional<Packet> Demuxer::read_any() {
    while (true) {
        OwnedPacket packet = new_packet();
        forget_complaints();
        allow_time();
        const int status = av_read_frame(context_.get(), packet.get());
        if (status == AVERROR(EAGAIN) && !interrupt_()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            continue;
        }
        if (status < 0) {
            note_end(status);
            return std::nullopt;
        }
        const auto track = track_of_stream_.find(packet->stream_index);
        if (track == track_of_stream_.end()) {
            if (is_renumbered_video(*context_, *context_->streams[packet->stream_index])) {
                fault_ = "a segment has other tracks than the first; join the segments with cat, and convert that";
                return std::nullopt;
            }
            leave_out(packet->stream_index, "a track begins too late for probing to have found it");
            continue;
        }
        if (fault_ = short_raw_frame(*context_, *packet); fault_) {
            return std::nullopt;
        }
        const AVRational base = context_->streams[packet->stream_index]->time_base;
        if (track->second != video_track) {
            fill_in_audio_time(*packet);
        }
        move_onto(timeline_, *packet, base);
        const int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
        const double seconds = time == AV_NOPTS_VALUE ? seconds_read_ : static_cast<double>(time) * av_q2d(base);
        if (track->second != video_track &&
            (is_trimmed_away(*packet, seconds) || timeline_.overlaps(packet->stream_index))) {
            continue;
        }
        seconds_read_ = std::max(seconds_read_, seconds + static_cast<double>(packet->duration) * av_q2d(base));
        bytes_read_ = packet->pos + packet->size;
        last_was_cut_ = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
        const size_t bytes = packet->size;
        return Packet{std::move(packet), track->second, seconds, 0, false, bytes};
    }
}

void Demuxer::fill_in_audio_time(AVPacket& packet) {
    constexpr int aac_samples = 1024;
    const AVStream& stream = *context_->streams[packet.stream_index];
    if (packet.duration == 0) {
        const int samples = av_get_audio_frame_duration2(stream.codecpar, packet.size);
        const int usual = stream.codecpar->codec_id == AV_CODEC_ID_AAC ? aac_samples : 0;
        packet.duration =
            av_rescale_q(samples > 0 ? samples : usual, {1, stream.codecpar->sample_rate}, stream.time_base);
    }
    int64_t& next = next_audio_times_[packet.stream_index];
    if (const std::optional<int> rate = adts_rate(packet);
        parts_ && rate && stream.codecpar->codec_id == AV_CODEC_ID_AAC) {
        // libavformat times the frames within one packet of the stream by the rate that it first saw.
        packet.duration = av_rescale_q(aac_samples, {1, *rate}, stream.time_base);
        packet.pts = packet.dts = packet.pos < 0 && next != 0 ? next : packet.pts;
    }
    packet.pts = packet.pts == AV_NOPTS_VALUE ? next : packet.pts;
    next = packet.pts + packet.duration;
}

void Demuxer::note_end(int status) {
    if (status == AVERROR_EOF && context_->pb != nullptr && context_->pb->error < 0) {
        status = context_->pb->error;
    }
    if (status != AVERROR_EOF || is_overdue()) {
        fault_ = reason_for(status);
        return;
    }
    // Most demuxers call any end the end. A transport stream is made to be cut anywhere, so for it that is true.
    const bool is_short = complaints_ > 0 && seconds_read_ + 1 / source_.video.frame_rate.value() < source_.seconds;
    const bool drops_part =
        std::string_view(context_->iformat->name) == "yuv4mpegpipe" && avio_tell(context_->pb) > bytes_read_;
    if ((context_->iformat->flags & AVFMT_TS_DISCONT) == 0 && (last_was_cut_ || is_short || drops_part)) {
        fault_ = "it is cut short";
    }
}

}  // namespace vidweir
