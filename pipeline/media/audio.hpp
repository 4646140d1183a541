#pragma once

#include "pipeline/media/ffmpeg.hpp"

struct AVAudioFifo;
struct SwrContext;

namespace vidweir {

/// Whether a muxer can hold a track as it is.
bool can_copy(const Track& audio, const AVOutputFormat& muxer);

/// The profile, rate and channels in the header that AAC has on each packet in a transport stream.
std::optional<unsigned> adts_format(const AVPacket& packet);
/// Samples a second, from the same header.
std::optional<int> adts_rate(const AVPacket& packet);

/// Encodes an audio track anew, in the codec that is usual for a muxer. Packets that cannot be decoded are skipped.
class AudioTranscoder {
public:
    AudioTranscoder(const Track& input, const AVOutputFormat& muxer, std::optional<AVCodecID> codec = {});

    [[nodiscard]] const Track& track() const { return track_; }

    [[nodiscard]] AVRational input_time_base() const { return decoder_->pkt_timebase; }

    /// Null means the end.
    std::vector<Packet> transcode(const AVPacket* packet);

private:
    void resample(AVFrame* decoded);
    void encode_held(int least, std::vector<Packet>& packets);

    OwnedCodec decoder_;
    OwnedCodec encoder_;
    std::shared_ptr<SwrContext> resampler_;
    std::shared_ptr<AVAudioFifo> held_;
    /// The time of the first held sample, in samples.
    std::optional<int64_t> time_;
    Track track_;
};

}  // namespace vidweir
