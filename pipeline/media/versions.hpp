#pragma once

// What differs between FFmpeg 5.1 and FFmpeg 9.

#include <cstring>

#include "pipeline/media/ffmpeg.hpp"
#include "pipeline/video/frame.hpp"

namespace vidweir {

/// What an encoder takes. An empty list stands for anything.
struct Abilities {
    std::vector<AVPixelFormat> pixel_formats;
    std::vector<AVRational> frame_rates;
    std::vector<AVSampleFormat> sample_formats;
    std::vector<int> sample_rates;
};

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
template <class Item>
std::vector<Item> supported(const AVCodec& codec, AVCodecConfig what) {
    const void* items = nullptr;
    int count = 0;
    avcodec_get_supported_config(nullptr, &codec, what, 0, &items, &count);
    return {static_cast<const Item*>(items), static_cast<const Item*>(items) + count};
}

inline Abilities abilities_of(const AVCodec& codec) {
    return {supported<AVPixelFormat>(codec, AV_CODEC_CONFIG_PIX_FORMAT),
            supported<AVRational>(codec, AV_CODEC_CONFIG_FRAME_RATE),
            supported<AVSampleFormat>(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT),
            supported<int>(codec, AV_CODEC_CONFIG_SAMPLE_RATE)};
}
#else
template <class Item>
std::vector<Item> items_before(const Item* items, Item end) {
    std::vector<Item> list;
    for (; items != nullptr && std::memcmp(items, &end, sizeof end) != 0; ++items) {
        list.push_back(*items);
    }
    return list;
}

inline Abilities abilities_of(const AVCodec& codec) {
    return {items_before(codec.pix_fmts, AV_PIX_FMT_NONE), items_before(codec.supported_framerates, {0, 0}),
            items_before(codec.sample_fmts, AV_SAMPLE_FMT_NONE), items_before(codec.supported_samplerates, 0)};
}
#endif

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
inline const uint8_t* display_matrix_bytes(const AVStream& stream) {
    const AVPacketSideData* data = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return data != nullptr ? data->data : nullptr;
}

/// The track has it already.
inline void set_orientation(AVStream& /*stream*/, Orientation /*orientation*/) {}
#else
inline const uint8_t* display_matrix_bytes(const AVStream& stream) {
    return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
}

inline void set_orientation(AVStream& stream, Orientation orientation) {
    if (const auto [transposes, flips_x, flips_y] = orientation; transposes || flips_x || flips_y) {
        // See `orientation_of`.
        std::array<int32_t, 9> matrix{0, 0, 0, 0, 0, 0, 0, 0, 1 << 30};
        matrix.at(transposes ? 3 : 0) = flips_x ? -65536 : 65536;
        matrix.at(transposes ? 1 : 4) = flips_y ? -65536 : 65536;
        std::memcpy(allocated(av_stream_new_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof matrix)),
                    matrix.data(), sizeof matrix);
    }
}
#endif

inline int64_t& duration_of(AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return frame.duration;
#else
    return frame.pkt_duration;
#endif
}

inline bool is_keyframe(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_KEY
    return (frame.flags & AV_FRAME_FLAG_KEY) != 0;
#else
    return frame.key_frame != 0;
#endif
}

inline Fields fields_of(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool is_interlaced = (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
    const bool is_top_first = (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
    const bool is_interlaced = frame.interlaced_frame != 0;
    const bool is_top_first = frame.top_field_first != 0;
#endif
    return !is_interlaced ? Fields::progressive : is_top_first ? Fields::top_first : Fields::bottom_first;
}

/// Lets the decoder's threads ask for memory themselves, as later versions always do.
inline void allow_threaded_allocation([[maybe_unused]] AVCodecContext& decoder) {
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    decoder.thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
}

}  // namespace vidweir
