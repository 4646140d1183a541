#include "pipeline/media/track_choice.hpp"

#include "pipeline/media/versions.hpp"

namespace vidweir {

Track track_of(const AVStream& stream) {
    const AVDictionaryEntry* language = av_dict_get(stream.metadata, "language", nullptr, 0);
    Track track{parameters_of(*stream.codecpar), ratio_of(stream.time_base),
                language != nullptr ? language->value : ""};
    track.disposition = stream.disposition;
    const AVDictionaryEntry* alpha = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
    track.has_alpha_apart = alpha != nullptr && std::string_view(alpha->value) == "1";
    if (const uint8_t* bytes = display_matrix_bytes(stream)) {
        track.orientation = orientation_of(bytes);
    }
    return track;
}

AVStream* main_video(AVFormatContext& context) {
    const int index = av_find_best_stream(&context, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    if (index < 0) {
        return nullptr;
    }
    const auto pixels = [](const AVStream* stream) {
        const AVCodecParameters& it = *stream->codecpar;
        return it.codec_type == AVMEDIA_TYPE_VIDEO && (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0
                   ? int64_t{it.width} * it.height
                   : 0;
    };
    AVStream* best = context.streams[index];
    AVStream* largest = std::ranges::max(std::span(context.streams, context.nb_streams), {}, pixels);
    return context.nb_programs > 1 && pixels(largest) > pixels(best) ? largest : best;
}

bool is_sound_for(AVFormatContext& context, const AVStream& video, const AVStream& stream) {
    const AVProgram* programme = av_find_program_from_stream(&context, nullptr, video.index);
    return stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
           (programme == nullptr || av_find_program_from_stream(&context, nullptr, stream.index) == nullptr ||
            std::ranges::contains(std::span(programme->stream_index, programme->nb_stream_indexes),
                                  static_cast<unsigned>(stream.index)));
}

bool is_renumbered_video(const AVFormatContext& context, const AVStream& stream) {
    // The video of the other variants was there from the start, and is discarded.
    return std::string_view(context.iformat->name) == "hls" && stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           stream.discard != AVDISCARD_ALL;
}

}  // namespace vidweir
