#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <span>

#include "pipeline/media/types.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {

/// Owns an object that FFmpeg frees through a pointer to its pointer.
template <class Object, void (*release)(Object**)>
struct Release {
    void operator()(Object* object) const { release(&object); }
};
using OwnedFrame = std::unique_ptr<AVFrame, Release<AVFrame, av_frame_free>>;
using OwnedPacket = std::unique_ptr<AVPacket, Release<AVPacket, av_packet_free>>;
using OwnedCodec = std::unique_ptr<AVCodecContext, Release<AVCodecContext, avcodec_free_context>>;
using OwnedParameters = std::unique_ptr<AVCodecParameters, Release<AVCodecParameters, avcodec_parameters_free>>;

using PacketFilter = std::unique_ptr<AVBSFContext, Release<AVBSFContext, av_bsf_free>>;

template <class Object>
Object* allocated(Object* object) {
    if (object == nullptr) {
        throw std::bad_alloc();
    }
    return object;
}

/// The names in one of FFmpeg's lists of codecs or formats.
template <class Item>
std::vector<std::string> names_from(const Item* (*iterate)(void**), bool (*wanted)(const Item&)) {
    std::vector<std::string> names;
    void* position = nullptr;
    while (const Item* item = iterate(&position)) {
        if (wanted(*item)) {
            names.emplace_back(item->name);
        }
    }
    return names;
}

OwnedFrame new_frame();
OwnedPacket new_packet();
/// A copy, or a description of an open encoder.
OwnedParameters parameters_of(const AVCodecParameters& parameters);
OwnedParameters parameters_of(const AVCodecContext& encoder);
/// Not yet open. Throws if this FFmpeg has no decoder for the track.
OwnedCodec new_decoder(const Track& track);
PacketFilter new_packet_filter(const char* name, const AVCodecParameters& parameters);

/// For a filter that gives one packet for each. False if the packet is damaged.
bool pass_through(AVBSFContext& filter, AVPacket& packet);

/// Lets a receiver join at this keyframe without the track's header, if that has start codes.
void prepend_header(std::span<const uint8_t> header, AVPacket& packet);

/// Sends a frame, or the end if it is null, and returns the packets that are ready.
std::vector<Packet> encode(AVCodecContext& encoder, const AVFrame* frame);

/// Options on their way to FFmpeg, which removes those that it knows.
class Dictionary {
public:
    explicit Dictionary(const Options& options = {});
    ~Dictionary() { av_dict_free(&entries_); }
    Dictionary(const Dictionary&) = delete;
    Dictionary& operator=(const Dictionary&) = delete;

    AVDictionary** address() { return &entries_; }
    void set_default(const char* key, const std::string& value);
    /// Throws a UsageError if one of `given` is still there. Names are suggested from `owners`' options.
    void refuse_unknown(const Options& given, const std::vector<void*>& owners) const;

private:
    AVDictionary* entries_ = nullptr;
};

/// What a status means, with the reason that FFmpeg logged last on this thread, if it did.
std::string failure_text(int status);
/// Starts afresh for `failure_text`.
void forget_complaints();

/// Throws "`what`: the reason" if the status is an error.
int check(int status, std::string_view what);

/// A format context whose `opaque` points here has its errors counted.
using ComplaintCount = int;

/// A decoder that lacks the picture that another rests on makes one up, and tells only its log. One whose `opaque`
/// points here has that passed on, on the thread that decodes the picture.
struct LostReferences {
    /// Called just after the picture's memory was asked for (HEVC), or just before (H.264).
    virtual void note_lost_reference(bool is_of_next) = 0;

protected:
    ~LostReferences() = default;
};

/// The nearest to a display matrix, which is how a phone asks players to turn its picture.
Orientation orientation_of(const uint8_t* matrix);

inline AVRational rational(Ratio ratio) {
    return {static_cast<int>(ratio.numerator), static_cast<int>(ratio.denominator)};
}

inline Ratio ratio_of(AVRational rational) {
    return rational.num > 0 && rational.den > 0 ? Ratio{rational.num, rational.den} : Ratio{};
}

constexpr AVRational microseconds{1, AV_TIME_BASE};

}  // namespace vidweir
