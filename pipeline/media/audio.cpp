#include "pipeline/media/audio.hpp"

extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

#include <span>
#include "pipeline/media/versions.hpp"

namespace vidweir {
namespace {

constexpr std::string_view failed = "cannot convert the audio";

bool is_for_streaming(const AVOutputFormat& muxer) {
    return av_match_name(muxer.name, "mpegts,hls,flv,rtsp") != 0;
}

OwnedCodec open_encoder(const AVCodecContext& decoder, const AVOutputFormat& muxer, AVCodecID id, int channels) {
    const AVCodec* codec = avcodec_find_encoder(id);
    if (codec == nullptr) {
        throw Error("this FFmpeg cannot encode {} audio; choose another format", avcodec_get_name(id));
    }
    OwnedCodec encoder(allocated(avcodec_alloc_context3(codec)));
    const Abilities abilities = abilities_of(*codec);
    encoder->sample_fmt = abilities.sample_formats.empty() ? decoder.sample_fmt : abilities.sample_formats.front();
    encoder->sample_rate = abilities.sample_rates.empty()
                               ? decoder.sample_rate
                               : std::ranges::min(abilities.sample_rates, {}, [&](int rate) {
                                     return std::pair{rate < decoder.sample_rate, std::abs(rate - decoder.sample_rate)};
                                 });
    const bool stereo_at_most = id == AV_CODEC_ID_MP2 || id == AV_CODEC_ID_MP3;
    av_channel_layout_default(&encoder->ch_layout, std::min(channels, stereo_at_most ? 2 : 8));
    encoder->time_base = {1, encoder->sample_rate};
    if ((muxer.flags & AVFMT_GLOBALHEADER) != 0) {
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    check(avcodec_open2(encoder.get(), nullptr, nullptr), failed);
    return encoder;
}

OwnedFrame frame_for(const AVCodecContext& encoder) {
    OwnedFrame frame = new_frame();
    frame->format = encoder.sample_fmt;
    frame->sample_rate = encoder.sample_rate;
    check(av_channel_layout_copy(&frame->ch_layout, &encoder.ch_layout), failed);
    return frame;
}

void** samples_of(const AVFrame& frame) {
    return reinterpret_cast<void**>(frame.extended_data);
}

}  // namespace

bool can_copy(const Track& audio, const AVOutputFormat& muxer) {
    const AVCodecID id = audio.parameters->codec_id;
    if (is_for_streaming(muxer)) {
        // RTSP describes AAC in its header, which a transport stream's AAC does not have.
        const bool is_rtsp = std::string_view(muxer.name) == "rtsp";
        const char* fitting = is_rtsp                                 ? "opus,pcm_alaw,pcm_mulaw"
                              : av_match_name(muxer.name, "flv") != 0 ? ""
                                                                      : "mp2,mp3,ac3,eac3";
        return id == AV_CODEC_ID_AAC ? !is_rtsp || audio.parameters->extradata_size > 0
                                     : av_match_name(avcodec_get_name(id), fitting) != 0;
    }
    if (std::string_view(muxer.name) == "matroska" && (id == AV_CODEC_ID_PCM_ALAW || id == AV_CODEC_ID_PCM_MULAW)) {
        return true;
    }
    if (std::string_view(muxer.name) == "mp4" && std::string_view(avcodec_get_name(id)).starts_with("pcm_")) {
        // Newer FFmpeg would write it, and older players then read it as noise.
        return false;
    }
    return avformat_query_codec(&muxer, id, FF_COMPLIANCE_NORMAL) == 1 &&
           (av_match_name(muxer.name, "mp4,mov") == 0 ||
            av_match_name(avcodec_get_name(id), "flac,truehd,vorbis") == 0);
}

std::optional<unsigned> adts_format(const AVPacket& packet) {
    const std::span<const uint8_t> bytes(packet.data, packet.size);
    const bool has_header = bytes.size() > 7 && bytes[0] == 0xFF && (bytes[1] & 0xF6U) == 0xF0;
    return has_header ? std::optional((bytes[2] & 0xFDU) << 8U | (bytes[3] & 0xC0U)) : std::nullopt;
}

std::optional<int> adts_rate(const AVPacket& packet) {
    constexpr std::array rates{96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350};
    const size_t index = adts_format(packet).value_or(~0U) >> 10U & 0xFU;
    return index < rates.size() ? std::optional(rates.at(index)) : std::nullopt;
}

AudioTranscoder::AudioTranscoder(const Track& input, const AVOutputFormat& muxer, std::optional<AVCodecID> codec)
    : decoder_(new_decoder(input)) {
    forget_complaints();
    check(avcodec_open2(decoder_.get(), nullptr, nullptr), failed);
    // Three or four channels can be laid out in several ways, and each codec knows only some. 5.1 has room for all.
    const int channels = decoder_->ch_layout.nb_channels;
    encoder_ =
        open_encoder(*decoder_, muxer, codec.value_or(is_for_streaming(muxer) ? AV_CODEC_ID_AAC : muxer.audio_codec),
                     !codec && (channels == 3 || channels == 4) ? 6 : channels);
    resampler_ = {allocated(swr_alloc()), [](SwrContext* context) { swr_free(&context); }};
    held_ = {allocated(av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1)),
             av_audio_fifo_free};
    track_ = {parameters_of(*encoder_), ratio_of(encoder_->time_base), input.language};
}

std::vector<Packet> AudioTranscoder::transcode(const AVPacket* packet) {
    std::vector<Packet> packets;
    avcodec_send_packet(decoder_.get(), packet);
    for (const OwnedFrame decoded = new_frame(); avcodec_receive_frame(decoder_.get(), decoded.get()) >= 0;) {
        if (decoded->best_effort_timestamp != AV_NOPTS_VALUE) {
            // Counting samples keeps them seamless; following the input's clock past a gap keeps them in step.
            const int64_t due =
                av_rescale_q(decoded->best_effort_timestamp, decoder_->pkt_timebase, encoder_->time_base) -
                av_audio_fifo_size(held_.get());
            time_ = !time_ || due > *time_ + encoder_->sample_rate / 20 ? due : *time_;
            if (due < *time_ - encoder_->sample_rate / 10) {
                continue;
            }
        }
        resample(decoded.get());
        encode_held(std::max(1, encoder_->frame_size), packets);
    }
    if (packet == nullptr) {
        if (swr_is_initialized(resampler_.get()) != 0) {
            resample(nullptr);
        }
        encode_held(1, packets);
        std::ranges::move(encode(*encoder_, nullptr), std::back_inserter(packets));
    }
    return packets;
}

void AudioTranscoder::resample(AVFrame* decoded) {
    if (decoded != nullptr && decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
        av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
    }
    const OwnedFrame converted = frame_for(*encoder_);
    int status = swr_convert_frame(resampler_.get(), converted.get(), decoded);
    if (status == AVERROR_INPUT_CHANGED) {
        swr_close(resampler_.get());
        status = swr_convert_frame(resampler_.get(), converted.get(), decoded);
    }
    check(status, failed);
    if (converted->nb_samples > 0) {
        check(av_audio_fifo_write(held_.get(), samples_of(*converted), converted->nb_samples), failed);
    }
}

void AudioTranscoder::encode_held(int least, std::vector<Packet>& packets) {
    for (int count = 0; (count = av_audio_fifo_size(held_.get())) >= least;) {
        const OwnedFrame frame = frame_for(*encoder_);
        frame->nb_samples = encoder_->frame_size > 0 ? std::min(count, encoder_->frame_size) : count;
        check(av_frame_get_buffer(frame.get(), 0), failed);
        av_audio_fifo_read(held_.get(), samples_of(*frame), frame->nb_samples);
        frame->pts = time_.value_or(0);
        time_ = frame->pts + frame->nb_samples;
        std::ranges::move(encode(*encoder_, frame.get()), std::back_inserter(packets));
    }
}

}  // namespace vidweir
