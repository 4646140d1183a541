#include "pipeline/media/muxer.hpp"

#include <spdlog/spdlog.h>

#include <filesystem>

#include "pipeline/media/audio.hpp"
#include "pipeline/media/versions.hpp"

namespace vidweir {
namespace {

bool writes_pictures(const Encoding& encoding) {
    return std::string_view(encoding.muxer().name) == "image2";
}

struct CloseOutput {
    void operator()(AVFormatContext* context) const {
        if ((context->oformat->flags & AVFMT_NOFILE) == 0) {
            avio_closep(&context->pb);
        }
        avformat_free_context(context);
    }
};

struct Stream {
    AVStream* stream = nullptr;
    AVRational time_base{};
    std::unique_ptr<AudioTranscoder> transcoder{};
    std::optional<int64_t> last_time{};
};

}  // namespace

bool writes_numbered_files(const Encoding& encoding) {
    const std::string name = std::filesystem::path(encoding.settings().url).filename();
    return writes_pictures(encoding) && av_filename_number_test(name.c_str()) != 0;
}

struct Muxer::State {
    std::string name;
    Interrupt interrupt;
    bool takes_one_picture = false;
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
        if (track.display_matrix) {
            std::memcpy(new_display_matrix(*stream), track.display_matrix->data(), sizeof(DisplayMatrix));
        }
        return {stream, stream->time_base};
    }

    void add_audio(const std::vector<Track>& tracks) {
        const AVOutputFormat& muxer = *context->oformat;
        const bool holds_many = av_match_name(muxer.name, "matroska,webm,mp4,mov,mpegts,nut,avi") != 0;
        const bool holds_any = muxer.audio_codec != AV_CODEC_ID_NONE && av_match_name(muxer.name, "rtp") == 0;
        for (int index = 0; index < count_of(tracks) && holds_any && (holds_many || audio.empty()); ++index) {
            try {
                auto transcoder =
                    can_copy(tracks[index], muxer) ? nullptr : std::make_unique<AudioTranscoder>(tracks[index], muxer);
                Stream& stream = audio[index] = add(transcoder ? transcoder->track() : tracks[index]);
                stream.transcoder = std::move(transcoder);
            } catch (const Error& failure) {
                spdlog::warn("audio track {} is left out of '{}': {}", index + 1, name, failure.what());
            }
        }
    }

    void write(Stream& target, const Packet& packet) const {
        const OwnedPacket copy(allocated(av_packet_clone(packet.data.get())));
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
        check_write(av_interleaved_write_frame(context.get(), copy.get()));
    }

    void write_transcoded(Stream& target, const AVPacket* packet) const {
        for (const Packet& encoded : target.transcoder->transcode(packet)) {
            write(target, encoded);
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
    state.add_audio(audio);

    Dictionary options(encoding.muxer_options());
    // FFmpeg calls Y4M with more than 8 bits unofficial, though every reader takes it.
    options.set_default("strict", "unofficial");
    options.set_default("rtsp_transport", "tcp");
    if (writes_pictures(encoding) && !writes_numbered_files(encoding)) {
        state.takes_one_picture = !url.starts_with("pipe:");
        options.set_default("update", "1");
    }
    if ((context->oformat->flags & AVFMT_NOFILE) == 0) {
        state.check_write(
            avio_open2(&context->pb, url.c_str(), AVIO_FLAG_WRITE, &context->interrupt_callback, options.address()));
        if (context->pb->seekable == 0) {
            options.set_default("movflags", "frag_keyframe+empty_moov+delay_moov+default_base_moof");
        }
    }
    state.check_write(avformat_write_header(context, options.address()));
    const OwnedCodec encoder(allocated(avcodec_alloc_context3(&encoding.codec())));
    options.refuse_unknown(encoding.muxer_options(), {encoder.get(), context});
}

Muxer::~Muxer() = default;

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
        if (target.transcoder) {
            state_->write_transcoded(target, packet.data.get());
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
    state_->check_write(av_write_trailer(state_->context.get()));
    if ((state_->context->oformat->flags & AVFMT_NOFILE) == 0) {
        state_->check_write(avio_closep(&state_->context->pb));
    }
}

}  // namespace vidweir
