#include "pipeline/media/encoding.hpp"

#include "pipeline/media/frames.hpp"
#include "pipeline/media/hardware.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/media/versions.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {
namespace {

/// The muxer that goes with a pipe or a protocol.
const char* usual_muxer(const std::string& url) {
    constexpr std::array<std::pair<std::string_view, const char*>, 8> by_start{{{"rtsp", "rtsp"},
                                                                                {"rtmp", "flv"},
                                                                                {"srt:", "mpegts"},
                                                                                {"udp:", "mpegts"},
                                                                                {"tcp:", "mpegts"},
                                                                                {"unix:", "mpegts"},
                                                                                {"pipe:", "matroska"},
                                                                                {"file:/dev/", "matroska"}}};
    const auto* found = std::ranges::find_if(by_start, [&](const auto& row) { return url.starts_with(row.first); });
    return found == by_start.end() ? nullptr : found->second;
}

const AVOutputFormat* find_muxer(const OutputSettings& settings) {
    start_media();
    if (!settings.format.empty()) {
        if (const AVOutputFormat* muxer = av_guess_format(settings.format.c_str(), nullptr, nullptr)) {
            return muxer;
        }
        const AVOutputFormat* by_ending = av_guess_format(nullptr, ("." + settings.format).c_str(), nullptr);
        const auto names = names_from<AVOutputFormat>(av_muxer_iterate, [](const auto&) { return true; });
        throw UsageError(
            "unknown format '{}'; {}", settings.format,
            suggest(by_ending != nullptr ? by_ending->name : settings.format, names, "'ffmpeg -muxers' lists them"));
    }
    const std::string url = ffmpeg_url(settings.url, true);
    const AVOutputFormat* muxer = av_guess_format(nullptr, url.c_str(), nullptr);
    if (usual_muxer(url) != nullptr && (muxer == nullptr || !local_path(settings.url))) {
        muxer = av_guess_format(usual_muxer(url), nullptr, nullptr);
    }
    if (muxer == nullptr) {
        throw UsageError("the ending of '{}' names no format; use one such as .mp4 or .png, or give --format",
                         settings.url);
    }
    return muxer;
}

const AVCodec* find_encoder(const OutputSettings& settings, const AVOutputFormat& muxer) {
    if (settings.copies()) {
        if (!settings.live) {
            throw UsageError("a job always encodes; 'copy' is for the outputs of 'vidweir serve'");
        }
        if (av_match_name(muxer.name, "rawvideo,yuv4mpegpipe,image2,gif") != 0) {
            throw UsageError("the {} format cannot hold a camera's own packets; leave out the codec", muxer.name);
        }
        return nullptr;
    }
    if (settings.codec.empty()) {
        AVCodecID id = av_guess_codec(&muxer, nullptr, settings.url.c_str(), nullptr, AVMEDIA_TYPE_VIDEO);
        if (id == AV_CODEC_ID_NONE) {
            throw UsageError("the {} format holds no video; choose another", muxer.name);
        }
        // These default to codecs of the 1990s, where every receiver now expects H.264.
        if (av_match_name(muxer.name, "mpegts,flv,rtsp,rtp,hls") != 0 &&
            avcodec_find_encoder_by_name("libx264") != nullptr) {
            id = AV_CODEC_ID_H264;
        }
        if (const AVCodec* codec = avcodec_find_encoder(id)) {
            return codec;
        }
        throw UsageError("this FFmpeg cannot encode {}; choose another codec with --codec", avcodec_get_name(id));
    }
    const AVCodec* codec = avcodec_find_encoder_by_name(settings.codec.c_str());
    if (const auto* standard = avcodec_descriptor_get_by_name(settings.codec.c_str());
        codec == nullptr && standard != nullptr) {
        codec = avcodec_find_encoder(standard->id);
    }
    if (codec == nullptr || codec->type != AVMEDIA_TYPE_VIDEO) {
        const auto names = names_from<AVCodec>(av_codec_iterate, [](const auto& it) {
            return av_codec_is_encoder(&it) != 0 && it.type == AVMEDIA_TYPE_VIDEO;
        });
        const bool lacks_prefix = std::ranges::contains(names, "lib" + settings.codec);
        throw UsageError("unknown video encoder '{}'; {}", settings.codec,
                         suggest((lacks_prefix ? "lib" : "") + settings.codec, names, "'ffmpeg -encoders' lists them"));
    }
    return codec;
}

bool is_h26x(const AVCodec& codec) {
    return codec.id == AV_CODEC_ID_H264 || codec.id == AV_CODEC_ID_HEVC;
}

/// x264 and x265 would say so themselves, but on standard error and without a suggestion.
void check_preset(const AVCodec& codec, const Options& options) {
    const std::vector<std::string> presets{"ultrafast", "superfast", "veryfast", "faster",   "fast",
                                           "medium",    "slow",      "slower",   "veryslow", "placebo"};
    const auto preset = options.find("preset");
    if (std::string_view(codec.name).starts_with("libx26") && preset != options.end() &&
        !std::ranges::contains(presets, preset->second)) {
        throw UsageError("unknown preset '{}'; {}", preset->second, suggest(preset->second, presets));
    }
}

/// A stream opens its output long after it was asked to, so a mistake must show before that.
void check_muxer_options(const AVOutputFormat& muxer, AVCodecContext& encoder, const Options& options) {
    std::vector<const AVClass*> classes{avformat_get_class(), muxer.priv_class};
    void* position = nullptr;
    while (const char* protocol = avio_enum_protocols(&position, 1)) {
        classes.push_back(avio_protocol_get_class(protocol));
    }
    Options unknown = options;
    std::erase_if(unknown, [&](const auto& option) {
        return std::ranges::any_of(classes, [&](const AVClass* kind) {
            return kind != nullptr &&
                   av_opt_find(&kind, option.first.c_str(), nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ) != nullptr;
        });
    });
    Dictionary(unknown).refuse_unknown(unknown, {&encoder});
}

int number_of(const std::string& pixel_format) {
    return av_get_pix_fmt(pixel_format.c_str());
}

const PixelFormat& made_as(int format) {
    const PixelFormat* known = known_format(static_cast<AVPixelFormat>(format));
    return known != nullptr ? *known : stand_in_for(static_cast<AVPixelFormat>(format));
}

/// The formats that a codec should get if it takes them, best first. Some are empty.
std::vector<std::string> wishes_for(const AVCodec& codec, const PixelFormat& input) {
    if (is_h26x(codec)) {
        const bool is_yuv = input.family == Family::yuv;
        return {is_yuv && input.subsampling == Size{2, 2} ? input.name : "",
                is_yuv && input.depth > 8 ? "yuv420p10le" : "",
                is_yuv && input.depth > 8 && codec.id != AV_CODEC_ID_H264 ? "p010le" : "",
                "yuv420p",
                "nv12",
                input.name};
    }
    if (codec.id == AV_CODEC_ID_MJPEG) {
        const Size subsampling = input.subsampling;
        return {subsampling.height > 1 ? "yuvj420p" : subsampling.width > 1 ? "yuvj422p" : "yuvj444p"};
    }
    return {input.name};
}

}  // namespace

Encoding::Encoding(OutputSettings settings)
    : settings_(std::move(settings)), muxer_(find_muxer(settings_)), codec_(find_encoder(settings_, *muxer_)) {
    const OwnedCodec context(allocated(avcodec_alloc_context3(codec_)));
    for (const auto& [key, value] : settings_.options) {
        const bool for_codec =
            !copies() && (key == "q" || av_opt_find(context.get(), key.c_str(), nullptr, AV_OPT_FLAG_ENCODING_PARAM,
                                                    AV_OPT_SEARCH_CHILDREN) != nullptr);
        (for_codec ? codec_options_ : muxer_options_)[key] = value;
    }
    check_muxer_options(*muxer_, *context, muxer_options_);
    if (copies()) {
        return;
    }
    check_preset(*codec_, codec_options_);
    if (const std::string& name = settings_.pixel_format; !name.empty()) {
        if (number_of(name) == AV_PIX_FMT_NONE) {
            pixel_format(name);
        }
        const std::vector<int> allowed = allowed_formats();
        if (!allowed.empty() && !std::ranges::contains(allowed, number_of(name))) {
            std::vector<std::string> names;
            names.reserve(allowed.size());
            for (const int format : allowed) {
                names.emplace_back(av_get_pix_fmt_name(static_cast<AVPixelFormat>(format)));
            }
            throw UsageError("{} in {} cannot hold {}; use one of {}", codec_->name, muxer_->name, name,
                             fmt::join(names, ", "));
        }
    }
}

bool Encoding::muxer_is(const char* names) const {
    return av_match_name(muxer_->name, names) != 0;
}

bool Encoding::has_fixed_rate() const {
    return !abilities_of(*codec_).frame_rates.empty() || muxer_is("yuv4mpegpipe,avi,mxf,dv");
}

bool Encoding::has_global_header() const {
    return (muxer_->flags & AVFMT_GLOBALHEADER) != 0 ? codec_->id != AV_CODEC_ID_MJPEG
                                                     : settings_.live && is_h26x(*codec_);
}

std::string Encoding::encoder_identity() const {
    const Json options(codec_options_);
    return fmt::format("{} {} {} {} {}", codec_->name, options.dump(), settings_.pixel_format, has_fixed_rate(),
                       has_global_header());
}

Encoding Encoding::in_software() const {
    void* position = nullptr;
    const AVCodec* codec = av_codec_iterate(&position);
    while (codec != nullptr && (codec->id != codec_->id || av_codec_is_encoder(codec) == 0 || is_hardware(*codec))) {
        codec = av_codec_iterate(&position);
    }
    if (codec == nullptr) {
        throw Error("{} does not work here, and this FFmpeg has no other encoder for it; choose another codec",
                    codec_->name);
    }
    OutputSettings settings = settings_;
    settings.codec = codec->name;
    settings.pixel_format.clear();
    std::erase_if(settings.options, [&](const auto& option) {
        return codec_options_.contains(option.first) && av_match_name(option.first.c_str(), "b,maxrate,bufsize,g") == 0;
    });
    return Encoding(settings);
}

std::vector<int> Encoding::allowed_formats() const {
    std::vector<int> formats;
    if (std::string_view(muxer_->name) == "yuv4mpegpipe") {
        for (const auto* it = av_pix_fmt_desc_next(nullptr); it != nullptr; it = av_pix_fmt_desc_next(it)) {
            const std::string_view name = it->name;
            const bool is_planar_yuv = name.starts_with("yuv4") || name.starts_with("yuvj4") || name == "yuva444p";
            if ((is_planar_yuv || name.starts_with("gray")) &&
                (it->flags & (AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_FLOAT)) == 0) {
                formats.push_back(av_pix_fmt_desc_get_id(it));
            }
        }
    }
    if (std::string_view(codec_->name).ends_with("_vaapi")) {
        // What its frames on the GPU hold.
        return {AV_PIX_FMT_NV12, AV_PIX_FMT_P010LE};
    }
    for (const AVPixelFormat format : abilities_of(*codec_).pixel_formats) {
        if ((av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_HWACCEL) == 0) {
            formats.push_back(format);
        }
    }
    return formats;
}

int Encoding::stored_format(const PixelFormat& input) const {
    if (!settings_.pixel_format.empty()) {
        return number_of(settings_.pixel_format);
    }
    const std::vector<int> allowed = allowed_formats();
    for (const std::string& wish : wishes_for(*codec_, input)) {
        if (!wish.empty() && (allowed.empty() || std::ranges::contains(allowed, number_of(wish)))) {
            return number_of(wish);
        }
    }
    std::vector<AVPixelFormat> candidates;
    for (const int format : allowed) {
        // Nothing here makes a palette.
        if (format != AV_PIX_FMT_PAL8) {
            candidates.push_back(static_cast<AVPixelFormat>(format));
        }
    }
    candidates.push_back(AV_PIX_FMT_NONE);
    return avcodec_find_best_pix_fmt_of_list(candidates.data(), static_cast<AVPixelFormat>(number_of(input.name)),
                                             input.has_alpha() ? 1 : 0, nullptr);
}

Recipe Encoding::suit(Recipe recipe, const VideoFormat& input) const {
    recipe.pixels = &made_as(stored_format(*input.pixels));
    recipe.pad_to_even = is_h26x(*codec_) && recipe.pixels->family == Family::yuv;
    recipe.square_pixels = av_match_name(avcodec_get_name(codec_->id), "mjpeg,png,apng,webp,gif,bmp,tiff") != 0;
    recipe.can_tag =
        muxer_is("matroska,mp4,mov") ||
        av_match_name(avcodec_get_name(codec_->id),
                      "mpeg1video,mpeg2video,mpeg4,flv1,h263,h263p,msmpeg4v2,msmpeg4v3,wmv1,wmv2,theora") == 0;
    // These formats have no tags, and every reader takes them to be so.
    const bool is_jpeg = codec_->id == AV_CODEC_ID_MJPEG;
    if (is_jpeg || codec_->id == AV_CODEC_ID_WEBP) {
        const Range range = is_jpeg ? Range::full : Range::limited;
        if (recipe.matrix.value_or(Matrix::bt601) != Matrix::bt601 || recipe.range.value_or(range) != range) {
            throw UsageError("{} is always bt601 in {} range; leave out the matrix and the range", codec_->name,
                             name_of(range));
        }
        recipe.matrix = Matrix::bt601;
        recipe.range = range;
        recipe.siting = sited_centre;
    }
    return recipe;
}

}  // namespace vidweir
