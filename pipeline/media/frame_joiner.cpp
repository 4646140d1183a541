#include "pipeline/media/frame_joiner.hpp"

#include <cstring>
#include <span>

namespace vidweir {
namespace {

constexpr std::array<uint8_t, 4> start_code{0, 0, 0, 1};
/// First fragments gain a start code and a header, and some senders share a slice out evenly to within a byte.
constexpr size_t size_play = 8;
constexpr size_t most_payloads = 50'000;

/// The units that begin in a payload.
struct Contents {
    bool is_continuation = false;
    /// Whether its first unit can only come first in a frame, or before the frame's slices.
    bool opens_frame = false;
    int slices = 0;
    bool is_keyframe = false;

    explicit Contents(std::span<const uint8_t> bytes) {
        is_continuation =
            bytes.size() < start_code.size() || !std::ranges::equal(bytes.first(start_code.size()), start_code);
        for (bool is_first = true; !is_continuation && bytes.size() > start_code.size(); is_first = false) {
            bytes = bytes.subspan(start_code.size());
            const unsigned type = bytes[0] & 31U;
            const bool is_slice = type == 1 || type == 5;
            // A slice that starts at the first macroblock has a 1 for its first bit.
            const bool is_first_slice = is_slice && bytes.size() > 1 && bytes[1] >= 128;
            opens_frame = is_first ? is_first_slice || (type >= 6 && type <= 9) : opens_frame;
            slices += is_slice ? 1 : 0;
            is_keyframe = is_keyframe || type == 5;
            bytes = {std::ranges::search(bytes, start_code).begin(), bytes.end()};
        }
    }
};

}  // namespace

bool FrameJoiner::suits(const AVFormatContext& context) {
    const std::span streams(context.streams, context.nb_streams);
    const auto is_h264 = [](const AVStream* stream) { return stream->codecpar->codec_id == AV_CODEC_ID_H264; };
    const auto comes_whole = [&](const AVStream* stream) {
        return is_h264(stream) || stream->codecpar->codec_type == AVMEDIA_TYPE_DATA ||
               av_match_name(avcodec_get_name(stream->codecpar->codec_id), "aac,opus,pcm_alaw,pcm_mulaw") != 0;
    };
    return std::string_view(context.iformat->name) == "rtsp" && std::ranges::any_of(streams, is_h264) &&
           std::ranges::all_of(streams, comes_whole);
}

std::vector<Packet> FrameJoiner::add(Packet payload) {
    const size_t size = payload.bytes;
    const Contents contents({payload.data->data, size});
    std::vector<Packet> frames;
    if (contents.opens_frame && slices_ > 0) {
        learn_from_frame();
        frames.push_back(take_frame());
    }
    is_lost_ = is_lost_ && !contents.opens_frame;
    if (is_lost_) {
        has_habits_ = has_habits_ && !(ended_early_ && (contents.is_continuation || contents.slices > 0));
        return frames;
    }
    if (contents.is_continuation) {
        full_size_ = full_size_ == 0 ? payloads_.back().bytes : std::min(full_size_, payloads_.back().bytes);
    }
    first_slice_at_ = slices_ == 0 ? payloads_.size() : first_slice_at_;
    slices_ += contents.slices;
    is_keyframe_ = is_keyframe_ || contents.is_keyframe;
    payloads_.push_back(std::move(payload));

    const bool is_predictable = has_habits_ && key_slices_ > 0 && key_slices_ == other_slices_;
    ended_early_ = is_predictable && slices_ == key_slices_ && size + size_play < full_size_;
    if (ended_early_ || payloads_.size() >= most_payloads) {
        frames.push_back(take_frame());
        is_lost_ = true;
    }
    return frames;
}

void FrameJoiner::learn_from_frame() {
    int& usual = is_keyframe_ ? key_slices_ : other_slices_;
    has_habits_ = has_habits_ && (usual == 0 || usual == slices_);
    usual = slices_;
}

Packet FrameJoiner::take_frame() {
    Packet frame = payloads_.at(first_slice_at_);
    OwnedPacket joined = new_packet();
    check(av_packet_copy_props(joined.get(), frame.data.get()), "cannot hold a frame");
    frame.bytes = 0;
    for (const Packet& payload : payloads_) {
        frame.bytes += payload.bytes;
    }
    check(av_grow_packet(joined.get(), static_cast<int>(frame.bytes)), "cannot hold a frame");
    uint8_t* end = joined->data;
    for (const Packet& payload : std::exchange(payloads_, {})) {
        end = std::copy_n(payload.data->data, payload.bytes, end);
    }
    frame.data = std::move(joined);
    slices_ = 0;
    is_keyframe_ = false;
    return frame;
}

}  // namespace vidweir
