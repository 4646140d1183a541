#include "pipeline/media/muxer.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>

#include <cmath>
#include <filesystem>
#include <ranges>

#include "pipeline/media/audio.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/media/versions.hpp"

namespace vidweir {
namespace {

constexpr const char* fragmented = "frag_keyframe+empty_moov+delay_moov+default_base_moof";

struct CloseOutput {
    void operator()(AVFormatContext* context) const {
        if ((context->oformat->flags & AVFMT_NOFILE) == 0) {
            avio_closep(&context->pb);
        }
        avformat_free_context(context);
    }
};

OwnedPacket shifted_copy(const Packet& packet, AVRational time_base) {
    OwnedPacket copy(allocated(av_packet_clone(packet.data.get())));
    copy->dts = copy->dts == AV_NOPTS_VALUE ? copy->pts : copy->dts;
    for (int64_t* time : {&copy->pts, &copy->dts}) {
        *time += *time == AV_NOPTS_VALUE ? 0 : std::llround(packet.shift / av_q2d(time_base));
    }
    return copy;
}

/// Otherwise the end of a frame waits up to 40 ms for an acknowledgement. libavformat neither does this for RTSP nor
/// tells which socket is its own, but every TCP socket of ours is the better for it.
void send_without_delay() {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
        const int on = 1;
        setsockopt(std::stoi(entry.path().filename()), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
}

/// Nothing is held back for long, and a file is whole up to its last second at any moment.
void set_live_defaults(const Encoding& encoding, Dictionary& options) {
    options.set_default("flush_packets", "1");
    options.set_default("max_interleave_delta", "200000");
    options.set_default("movflags", fragmented);
    options.set_default("frag_duration", "1000000");
    options.set_default("cluster_time_limit", "1000");
    options.set_default("atomic_writing", "1");
    if (encoding.settings().url.starts_with("udp:")) {
        // Seven packets of a transport stream, as receivers expect.
        options.set_default("pkt_size", "1316");
    }
    if (encoding.muxer_is("hls")) {
        options.set_default("hls_time", "1");
        options.set_default("hls_list_size", "8");
        options.set_default("hls_start_number_source", "epoch_us");
        options.set_default("hls_flags", "delete_segments+temp_file+independent_segments");
    }
}

/// AAC from a transport stream has a header on each packet. Muxers take those off only in some cases.
PacketFilter header_remover(const AVStream& stream, const AVOutputFormat& muxer) {
    if (stream.codecpar->codec_id != AV_CODEC_ID_AAC || av_match_name(muxer.name, "mp4,mov,matroska,flv") == 0) {
        return nullptr;
    }
    return new_packet_filter("aac_adtstoasc", *stream.codecpar);
}

struct Stream {
    AVStream* stream = nullptr;
    AVRational time_base{};
    PacketFilter filter{};
    std::unique_ptr<AudioTranscoder> transcoder{};
    std::optional<int64_t> last_time{};
    /// Of its first packet.
    std::optional<unsigned> adts_format{};
};

}  // namespace

bool writes_numbered_files(const Encoding& encoding) {
    const std::string name = std::filesystem::path(encoding.settings().url).filename();
    return encoding.muxer_is("image2") && av_filename_number_test(name.c_str()) != 0;
}

struct Muxer::State {
    std::string name;
    Interrupt interrupt;
    bool takes_one_picture = false;
    /// Whether packets wait to be put in order of time.
    bool interleaves = true;
    bool has_trailer = false;
    std::unique_ptr<AVFormatContext, CloseOutput> context{};
    Stream video{};
    std::map<int, Stream> audio{};

    void check_write(int status) const {
        if (status >= 0) {
            return;
        }
        const bool is_full = status == AVERROR(ENOSPC) || status == AVERROR(EDQUOT) || status == AVERROR(EFBIG);
        const char* other =
            status == AVERROR(EPIPE) ? "its reader has gone" : "check the name, the format and the codec";
        throw Error("cannot write '{}': {}; {}", name, failure_text(status),
                    is_full ? "free some space or write elsewhere" : other);
    }

    [[nodiscard]] Stream add(const Track& track) const {
        AVStream* stream = allocated(avformat_new_stream(context.get(), nullptr));
        check(avcodec_parameters_copy(stream->codecpar, track.parameters.get()), "cannot add a track");
        stream->time_base = rational(track.time_base);
        if (!track.language.empty()) {
            av_dict_set(&stream->metadata, "language", track.language.c_str(), 0);
        }
        if (track.parameters->codec_type == AVMEDIA_TYPE_VIDEO) {
            stream->avg_frame_rate = rational(track.frame_rate);
            stream->sample_aspect_ratio = track.parameters->sample_aspect_ratio;
        } else {
            stream->codecpar->codec_tag = 0;
        }
        return {stream, stream->time_base, header_remover(*stream, *context->oformat)};
    }

    void add_audio(const std::vector<Track>& tracks) {
        const AVOutputFormat& muxer = *context->oformat;
        const bool holds_many = av_match_name(muxer.name, "matroska,webm,mp4,mov,mpegts,nut,avi") != 0;
        const bool holds_any = muxer.audio_codec != AV_CODEC_ID_NONE && av_match_name(muxer.name, "rtp") == 0;
        auto order = std::views::iota(0, holds_any ? count_of(tracks) : 0) | std::ranges::to<std::vector>();
        if (!holds_many) {
            std::ranges::stable_partition(
                order, [&](int index) { return (tracks[index].disposition & AV_DISPOSITION_DEFAULT) != 0; });
        }
        for (const int index : order) {
            try {
                auto transcoder =
                    can_copy(tracks[index], muxer) ? nullptr : std::make_unique<AudioTranscoder>(tracks[index], muxer);
                Stream& stream = audio[index] = add(transcoder ? transcoder->track() : tracks[index]);
                stream.transcoder = std::move(transcoder);
                stream.stream->disposition = tracks[index].disposition;
                if (!holds_many) {
                    return;
                }
            } catch (const Error& failure) {
                spdlog::warn("audio track {} is left out of '{}': {}", index + 1, name, failure.what());
            }
        }
    }

    void write(Stream& target, const Packet& packet) const {
        const OwnedPacket copy = shifted_copy(packet, target.time_base);
        if (target.filter && !pass_through(*target.filter, *copy)) {
            // Damaged audio is no reason to stop the video.
            return;
        }
        copy->stream_index = target.stream->index;
        copy->pos = -1;
        av_packet_rescale_ts(copy.get(), target.time_base, target.stream->time_base);
        // A coarser clock, or audio that overlaps after a jump, can put two packets on one tick.
        if (copy->dts != AV_NOPTS_VALUE) {
            copy->dts = target.last_time ? std::max(copy->dts, *target.last_time + 1) : copy->dts;
            copy->pts = std::max(copy->pts, copy->dts);
            target.last_time = copy->dts;
        }
        forget_complaints();
        check_write((interleaves ? av_interleaved_write_frame : av_write_frame)(context.get(), copy.get()));
    }

    /// A header describes AAC once for the whole file, so what comes in another form is encoded in the first.
    void keep_audio_format(Stream& target, const Packet& packet) const {
        if (target.transcoder || !target.filter) {
            return;
        }
        const std::optional<unsigned> format = adts_format(*packet.data);
        target.adts_format = target.adts_format ? target.adts_format : format;
        if (format && format != target.adts_format) {
            target.transcoder = std::make_unique<AudioTranscoder>(
                Track{parameters_of(*target.stream->codecpar), ratio_of(target.time_base)}, *context->oformat,
                AV_CODEC_ID_AAC);
            target.time_base = rational(target.transcoder->track().time_base);
            target.filter.reset();
        }
    }

    void write_transcoded(Stream& target, const AVPacket* packet) const {
        for (const Packet& encoded : target.transcoder->transcode(packet)) {
            // An encoder that takes over from a copy leads in with silence, for time that is filled already.
            const int64_t time = av_rescale_q(encoded.data->pts, target.time_base, target.stream->time_base);
            if (!target.adts_format || time > target.last_time) {
                write(target, encoded);
            }
        }
    }
};

Muxer::Muxer(const Encoding& encoding, const std::string& url, const Track& video, const std::vector<Track>& audio,
             Interrupt interrupt)
    : state_(std::make_unique<State>(State{encoding.settings().url, std::move(interrupt)})) {
    State& state = *state_;
    AVFormatContext* context = nullptr;
    forget_complaints();
    state.check_write(avformat_alloc_output_context2(&context, &encoding.muxer(), nullptr, url.c_str()));
    state.context.reset(context);
    context->interrupt_callback = {[](void* self) { return static_cast<State*>(self)->interrupt() ? 1 : 0; }, &state};
    state.video = state.add(video);
    if (encoding.copies()) {
        state.video.stream->codecpar->codec_tag = 0;
        set_orientation(*state.video.stream, video.orientation);
    }
    state.add_audio(audio);

    Dictionary options(encoding.muxer_options());
    // FFmpeg calls Y4M with more than 8 bits unofficial, though every reader takes it.
    options.set_default("strict", "unofficial");
    options.set_default("rtsp_transport", "tcp");
    const bool live = encoding.settings().live;
    if (live) {
        set_live_defaults(encoding, options);
        state.interleaves = local_path(url).has_value();
    }
    if (encoding.muxer_is("image2") && (live || !writes_numbered_files(encoding))) {
        state.takes_one_picture = !live && !url.starts_with("pipe:");
        options.set_default("update", "1");
    }
    if ((context->oformat->flags & AVFMT_NOFILE) == 0) {
        state.check_write(
            avio_open2(&context->pb, url.c_str(), AVIO_FLAG_WRITE, &context->interrupt_callback, options.address()));
        if (context->pb->seekable == 0) {
            options.set_default("movflags", fragmented);
        }
    }
    state.check_write(avformat_write_header(context, options.address()));
    if (live && !local_path(url)) {
        send_without_delay();
    }
    const OwnedCodec encoder(allocated(avcodec_alloc_context3(encoding.copies() ? nullptr : &encoding.codec())));
    options.refuse_unknown(encoding.muxer_options(), {encoder.get(), context});
}

Muxer::~Muxer() {
    // This muxer closes its sockets only with the trailer.
    if (!state_->has_trailer && std::string_view(state_->context->oformat->name) == "rtsp") {
        state_->interrupt = [] { return true; };
        av_write_trailer(state_->context.get());
    }
}

void Muxer::write_video(const Packet& packet) {
    if (state_->takes_one_picture && state_->video.last_time) {
        throw UsageError(
            "'{}' holds one picture, but the input has more; give --frames 1, or number them as in frame-%04d.png",
            state_->name);
    }
    state_->write(state_->video, packet);
}

void Muxer::write_audio(const Packet& packet) {
    if (const auto found = state_->audio.find(packet.track); found != state_->audio.end()) {
        Stream& target = found->second;
        state_->keep_audio_format(target, packet);
        if (target.transcoder) {
            state_->write_transcoded(target, shifted_copy(packet, target.transcoder->input_time_base()).get());
        } else {
            state_->write(target, packet);
        }
    }
}

void Muxer::finish() {
    for (auto& [index, target] : state_->audio) {
        if (target.transcoder) {
            state_->write_transcoded(target, nullptr);
        }
    }
    forget_complaints();
    state_->has_trailer = true;
    state_->check_write(av_write_trailer(state_->context.get()));
    if ((state_->context->oformat->flags & AVFMT_NOFILE) == 0) {
        state_->check_write(avio_closep(&state_->context->pb));
    }
}

}  // namespace vidweir
