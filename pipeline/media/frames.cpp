#include "pipeline/media/frames.hpp"

extern "C" {
#include <libswscale/swscale.h>
}

#include "pipeline/media/versions.hpp"

namespace vidweir {
namespace {

// The first tag for a matrix is the one that is written.
constexpr std::array<std::pair<AVColorSpace, Matrix>, 7> matrix_tags{{{AVCOL_SPC_SMPTE170M, Matrix::bt601},
                                                                      {AVCOL_SPC_BT470BG, Matrix::bt601},
                                                                      {AVCOL_SPC_BT709, Matrix::bt709},
                                                                      {AVCOL_SPC_BT2020_NCL, Matrix::bt2020},
                                                                      {AVCOL_SPC_BT2020_CL, Matrix::bt2020},
                                                                      {AVCOL_SPC_SMPTE240M, Matrix::smpte240m},
                                                                      {AVCOL_SPC_FCC, Matrix::fcc}}};

constexpr std::array<std::pair<AVChromaLocation, Siting>, 6> siting_tags{{{AVCHROMA_LOC_LEFT, {0, 1}},
                                                                          {AVCHROMA_LOC_CENTER, {1, 1}},
                                                                          {AVCHROMA_LOC_TOPLEFT, {0, 0}},
                                                                          {AVCHROMA_LOC_TOP, {1, 0}},
                                                                          {AVCHROMA_LOC_BOTTOMLEFT, {0, 2}},
                                                                          {AVCHROMA_LOC_BOTTOM, {1, 2}}}};

template <class Table, class Meaning>
Meaning meaning_of(const Table& table, int tag, Meaning fallback) {
    const auto found = std::ranges::find_if(table, [&](const auto& row) { return row.first == tag; });
    return found == table.end() ? fallback : found->second;
}

template <class Table, class Meaning>
auto tag_of(const Table& table, Meaning meaning) {
    return std::ranges::find_if(table, [&](const auto& row) { return row.second == meaning; })->first;
}

bool has_flag(int format, uint64_t flag) {
    const AVPixFmtDescriptor* descriptor = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
    return descriptor != nullptr && (descriptor->flags & flag) != 0;
}

constexpr std::array<std::pair<AVColorTransferCharacteristic, Transfer>, 2> hdr_tags{
    {{AVCOL_TRC_SMPTE2084, Transfer::pq}, {AVCOL_TRC_ARIB_STD_B67, Transfer::hlg}}};

AVColorPrimaries primaries_of(const AVCodecParameters& source, Transfer transfer) {
    if (meaning_of(hdr_tags, source.color_trc, Transfer::sdr) != transfer) {
        return transfer == Transfer::sdr ? AVCOL_PRI_BT709 : AVCOL_PRI_BT2020;
    }
    if (source.color_primaries != AVCOL_PRI_UNSPECIFIED && source.color_primaries != AVCOL_PRI_RESERVED0) {
        return source.color_primaries;
    }
    // Untagged standard-definition video is shown with the screen's own primaries, so tagging others would shift it.
    return meaning_of(matrix_tags, source.color_space, Matrix::bt709) == Matrix::bt2020 ? AVCOL_PRI_BT2020
                                                                                        : AVCOL_PRI_BT709;
}

AVColorTransferCharacteristic transfer_of(const AVCodecParameters& source, const PixelFormat& output) {
    if (output.is_float()) {
        return AVCOL_TRC_LINEAR;
    }
    if (has_flag(source.format, AV_PIX_FMT_FLAG_FLOAT)) {
        return AVCOL_TRC_IEC61966_2_1;
    }
    const auto tag =
        meaning_of(hdr_tags, source.color_trc, Transfer::sdr) == Transfer::sdr ? source.color_trc : AVCOL_TRC_BT709;
    const bool untagged = tag == AVCOL_TRC_UNSPECIFIED || tag == AVCOL_TRC_RESERVED0;
    if (output.family == Family::rgb && (untagged || tag == AVCOL_TRC_BT709 || tag == AVCOL_TRC_SMPTE170M)) {
        // Viewers of stills would undo the camera's curve, and show them lighter than players show the video.
        return AVCOL_TRC_IEC61966_2_1;
    }
    return untagged ? AVCOL_TRC_BT709 : tag;
}

}  // namespace

const PixelFormat* known_format(AVPixelFormat format) {
    const char* name = av_get_pix_fmt_name(format);
    return name != nullptr ? find_pixel_format(name) : nullptr;
}

const PixelFormat& stand_in_for(AVPixelFormat format) {
    const AVPixFmtDescriptor& descriptor = *av_pix_fmt_desc_get(format);
    const bool deep =
        descriptor.comp[0].depth > 8 || (has_flag(format, AV_PIX_FMT_FLAG_BAYER) && descriptor.comp[0].step > 1);
    const bool alpha = has_flag(format, AV_PIX_FMT_FLAG_ALPHA);
    if (has_flag(format, AV_PIX_FMT_FLAG_FLOAT)) {
        return pixel_format(descriptor.nb_components == 1 ? "grayf32le" : alpha ? "gbrapf32le" : "gbrpf32le");
    }
    if (has_flag(format, AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) || descriptor.nb_components == 2) {
        return pixel_format(std::array{"rgb24", "rgba", "rgb48le", "rgba64le"}.at((deep ? 2 : 0) + (alpha ? 1 : 0)));
    }
    if (descriptor.nb_components == 1) {
        return pixel_format(deep ? "gray16le" : "gray");
    }
    return pixel_format(fmt::format("yuv{}{}444p{}", std::string_view(descriptor.name).starts_with("yuvj") ? "j" : "",
                                    alpha ? "a" : "", deep ? "16le" : ""));
}

VideoFormat format_of(const AVFrame& frame, const PixelFormat& pixels) {
    VideoFormat format = untagged_format(pixels, {frame.width, frame.height});
    if (pixels.family == Family::yuv) {
        format.matrix = meaning_of(matrix_tags, frame.colorspace, format.matrix);
        format.siting = meaning_of(siting_tags, frame.chroma_location, format.siting);
    }
    if (pixels.family != Family::rgb && !pixels.is_jpeg() && frame.color_range != AVCOL_RANGE_UNSPECIFIED) {
        format.range = frame.color_range == AVCOL_RANGE_JPEG ? Range::full : Range::limited;
    }
    format.transfer = pixels.is_float() ? Transfer::sdr : meaning_of(hdr_tags, frame.color_trc, Transfer::sdr);
    format.pixel_aspect = simplified(ratio_of(frame.sample_aspect_ratio));
    return format;
}

void describe_to(AVCodecContext& encoder, const VideoFormat& format, const AVCodecParameters& source) {
    encoder.width = format.size.width;
    encoder.height = format.size.height;
    encoder.sample_aspect_ratio = rational(format.pixel_aspect);
    encoder.color_range = format.range == Range::full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder.color_primaries = primaries_of(source, format.transfer);
    encoder.color_trc =
        format.transfer == Transfer::sdr ? transfer_of(source, *format.pixels) : tag_of(hdr_tags, format.transfer);
    encoder.field_order = AV_FIELD_PROGRESSIVE;
    if (format.pixels->family == Family::rgb) {
        encoder.colorspace = AVCOL_SPC_RGB;
    } else if (format.pixels->family == Family::yuv) {
        const bool keeps_tag = source.color_space == AVCOL_SPC_BT470BG && format.matrix == Matrix::bt601;
        encoder.colorspace = keeps_tag ? source.color_space : tag_of(matrix_tags, format.matrix);
        if (format.pixels->subsampling.width > 1) {
            encoder.chroma_sample_location = tag_of(siting_tags, format.siting);
        }
    }
}

Frame view_of(OwnedFrame frame, const VideoFormat& format) {
    Frame view{format, {}, frame->pts, duration_of(*frame)};
    const std::shared_ptr<AVFrame> owner = std::move(frame);
    for (int index = 0; index < format.pixels->plane_count(); ++index) {
        Plane& plane = view.planes.at(index) = {owner->data[index], owner->linesize[index], 0, owner};
        if (const AVBufferRef* buffer = av_frame_get_plane_buffer(owner.get(), index)) {
            const Size bytes = view.plane_bytes(index);
            const uint8_t* end = std::max(plane.row(0), plane.row(bytes.height - 1)) + bytes.width;
            plane.slack = std::max<ptrdiff_t>(0, buffer->data + buffer->size - end);
        }
    }
    return view;
}

AVBufferRef* buffer_of(const Plane& plane, size_t bytes, int flags) {
    using Owner = std::shared_ptr<void>;
    auto owner = std::make_unique<Owner>(plane.owner);
    const auto let_go = [](void* held, uint8_t*) { const std::unique_ptr<Owner> last(static_cast<Owner*>(held)); };
    AVBufferRef* buffer = allocated(av_buffer_create(plane.data, bytes, let_go, owner.get(), flags));
    static_cast<void>(owner.release());
    return buffer;
}

OwnedFrame view_of(const Frame& frame) {
    OwnedFrame view = new_frame();
    view->format = av_get_pix_fmt(frame.format.pixels->name.c_str());
    view->width = frame.format.size.width;
    view->height = frame.format.size.height;
    for (int index = 0; index < frame.format.pixels->plane_count(); ++index) {
        const Plane& plane = frame.planes.at(index);
        const Size bytes = frame.plane_bytes(index);
        view->data[index] = plane.data;
        view->linesize[index] = static_cast<int>(plane.stride);
        view->buf[index] = buffer_of(plane,
                                     std::max<ptrdiff_t>(0, plane.stride) * (bytes.height - 1) + bytes.width +
                                         (plane.stride > 0 ? plane.slack : 0),
                                     AV_BUFFER_FLAG_READONLY);
    }
    return view;
}

void Repacker::repack(const AVFrame& from, AVFrame& to, const VideoFormat& format) {
    const int full = format.range == Range::full ? 1 : 0;
    const int matrix = tag_of(matrix_tags, format.matrix);
    const std::array wanted{from.width, from.height, from.format, to.format, full, matrix};
    if (!context_ || wanted != made_for_) {
        const auto source = static_cast<AVPixelFormat>(from.format);
        const auto target = static_cast<AVPixelFormat>(to.format);
        context_ = {sws_getContext(from.width, from.height, source, to.width, to.height, target,
                                   SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP, nullptr, nullptr, nullptr),
                    sws_freeContext};
        if (!context_) {
            throw Error("libswscale cannot turn {} into {}; use another pixel format", av_get_pix_fmt_name(source),
                        av_get_pix_fmt_name(target));
        }
        sws_setColorspaceDetails(context_.get(), sws_getCoefficients(matrix), full, sws_getCoefficients(matrix), full,
                                 0, 1 << 16, 1 << 16);
        made_for_ = wanted;
    }
    check(sws_scale(context_.get(), from.data, from.linesize, 0, from.height, to.data, to.linesize),
          "libswscale failed");
}

}  // namespace vidweir
