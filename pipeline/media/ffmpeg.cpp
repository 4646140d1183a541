#include "pipeline/media/ffmpeg.hpp"

extern "C" {
#include <libavdevice/avdevice.h>
}
#include <spdlog/spdlog.h>

#include <mutex>

#include "pipeline/support/names.hpp"

namespace vidweir {
namespace {

std::string& first_complaint() {
    thread_local std::string text;
    return text;
}

void pass_on_lost_reference(void* context, std::string_view pattern) {
    const bool is_of_next = pattern.starts_with("Frame num gap");
    if ((is_of_next || pattern.starts_with("Could not find ref with POC")) && context != nullptr &&
        *static_cast<const AVClass**>(context) == avcodec_get_class()) {
        if (void* listener = static_cast<AVCodecContext*>(context)->opaque) {
            static_cast<LostReferences*>(listener)->note_lost_reference(is_of_next);
        }
    }
}

/// FFmpeg's messages are for its developers, so they are debug lines; the reason for a failure joins our own message.
void log_message(void* context, int level, const char* pattern, va_list arguments) {
    pass_on_lost_reference(context, pattern);
    if (level > AV_LOG_ERROR && (level > AV_LOG_INFO || !spdlog::should_log(spdlog::level::debug))) {
        return;
    }
    std::array<char, 1024> buffer{};
    int with_prefix = 0;
    av_log_format_line2(context, level, pattern, arguments, buffer.data(), buffer.size(), &with_prefix);
    std::string_view line = buffer.data();
    line = line.substr(0, line.find('\n'));
    line = line.substr(0, line.find_last_not_of(". ") + 1);
    spdlog::debug("FFmpeg: {}", line);
    if (level <= AV_LOG_ERROR) {
        if (first_complaint().empty()) {
            first_complaint() = line;
        }
        if (context != nullptr && *static_cast<const AVClass**>(context) == avformat_get_class()) {
            if (auto* count = static_cast<ComplaintCount*>(static_cast<AVFormatContext*>(context)->opaque)) {
                ++*count;
            }
        }
    }
}

void collect_option_names(void* owner, std::vector<std::string>& names) {
    for (const AVOption* option = av_opt_next(owner, nullptr); option != nullptr; option = av_opt_next(owner, option)) {
        if (option->type != AV_OPT_TYPE_CONST) {
            names.emplace_back(option->name);
        }
    }
    for (void* child = av_opt_child_next(owner, nullptr); child != nullptr; child = av_opt_child_next(owner, child)) {
        collect_option_names(child, names);
    }
}

}  // namespace

void start_media() {
    static std::once_flag once;
    std::call_once(once, [] {
        av_log_set_callback(log_message);
        avdevice_register_all();
        avformat_network_init();
    });
}

std::string ffmpeg_version() {
    return av_version_info();
}

std::string_view content_of(const Packet& packet) {
    return {reinterpret_cast<const char*>(packet.data->data), static_cast<size_t>(packet.data->size)};
}

double seconds_of_decoding(const Packet& packet, const Track& track) {
    return static_cast<double>(packet.data->dts) * track.time_base.value() + packet.shift;
}

Track untagged_video_track(Ratio frame_rate) {
    return {OwnedParameters(allocated(avcodec_parameters_alloc())),
            {frame_rate.denominator, frame_rate.numerator},
            "",
            frame_rate};
}

bool same_coding(const Track& a, const Track& b) {
    const auto facts = [](const Track& track) {
        const AVCodecParameters& it = *track.parameters;
        return std::tuple{it.codec_id,
                          it.width,
                          it.height,
                          it.sample_rate,
                          it.ch_layout.nb_channels,
                          track.time_base,
                          std::vector(it.extradata, it.extradata + it.extradata_size)};
    };
    return facts(a) == facts(b);
}

Orientation orientation_of(const uint8_t* matrix) {
    // (x, y) goes to (m[0] x + m[3] y, m[1] x + m[4] y).
    std::array<int32_t, 9> m{};
    std::memcpy(m.data(), matrix, sizeof m);
    const bool transposes = std::abs(int64_t{m[1]}) > std::abs(int64_t{m[0]});
    return {transposes, (transposes ? m[3] : m[0]) < 0, (transposes ? m[1] : m[4]) < 0};
}

OwnedFrame new_frame() {
    return OwnedFrame(allocated(av_frame_alloc()));
}

OwnedPacket new_packet() {
    return OwnedPacket(allocated(av_packet_alloc()));
}

OwnedParameters parameters_of(const AVCodecParameters& parameters) {
    OwnedParameters copy(allocated(avcodec_parameters_alloc()));
    check(avcodec_parameters_copy(copy.get(), &parameters), "cannot describe a track");
    return copy;
}

OwnedParameters parameters_of(const AVCodecContext& encoder) {
    OwnedParameters parameters(allocated(avcodec_parameters_alloc()));
    check(avcodec_parameters_from_context(parameters.get(), &encoder), "cannot describe a track");
    return parameters;
}

OwnedCodec new_decoder(const Track& track) {
    const AVCodecID id = track.parameters->codec_id;
    const AVCodec* codec = nullptr;
    if (track.has_alpha_apart && (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9)) {
        // FFmpeg's own decoders pass over it.
        codec = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    }
    codec = codec != nullptr ? codec : avcodec_find_decoder(id);
    if (codec == nullptr) {
        throw Error("this FFmpeg cannot decode {}; install one that can", avcodec_get_name(id));
    }
    OwnedCodec decoder(allocated(avcodec_alloc_context3(codec)));
    check(avcodec_parameters_to_context(decoder.get(), track.parameters.get()), "cannot set up a decoder");
    decoder->pkt_timebase = rational(track.time_base);
    return decoder;
}

PacketFilter new_packet_filter(const char* name, const AVCodecParameters& parameters) {
    AVBSFContext* context = nullptr;
    check(av_bsf_alloc(av_bsf_get_by_name(name), &context), "cannot repack packets");
    PacketFilter filter(context);
    check(avcodec_parameters_copy(filter->par_in, &parameters), "cannot repack packets");
    check(av_bsf_init(filter.get()), "cannot repack packets");
    return filter;
}

bool pass_through(AVBSFContext& filter, AVPacket& packet) {
    return av_bsf_send_packet(&filter, &packet) >= 0 && av_bsf_receive_packet(&filter, &packet) >= 0;
}

void prepend_header(std::span<const uint8_t> header, AVPacket& packet) {
    if (!header.empty() && header[0] == 0) {
        const int size = packet.size;
        check(av_grow_packet(&packet, static_cast<int>(header.size())), "cannot hold a packet");
        std::memmove(packet.data + header.size(), packet.data, size);
        std::ranges::copy(header, packet.data);
    }
}

std::vector<Packet> encode(AVCodecContext& encoder, const AVFrame* frame) {
    forget_complaints();
    check(avcodec_send_frame(&encoder, frame), "the encoder failed");
    std::vector<Packet> packets;
    while (true) {
        OwnedPacket packet = new_packet();
        const int status = avcodec_receive_packet(&encoder, packet.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
            return packets;
        }
        check(status, "the encoder failed");
        const double seconds = static_cast<double>(packet->pts) * av_q2d(encoder.time_base);
        const bool is_keyframe = (packet->flags & AV_PKT_FLAG_KEY) != 0;
        const size_t bytes = packet->size;
        packets.push_back({std::move(packet), 0, seconds, 0, is_keyframe, bytes});
    }
}

Dictionary::Dictionary(const Options& options) {
    for (const auto& [key, value] : options) {
        set_default(key.c_str(), value);
    }
}

void Dictionary::set_default(const char* key, const std::string& value) {
    check(av_dict_set(&entries_, key, value.c_str(), AV_DICT_DONT_OVERWRITE), "cannot set an option");
}

void Dictionary::refuse_unknown(const Options& given, const std::vector<void*>& owners) const {
    for (const auto& [key, value] : given) {
        if (av_dict_get(entries_, key.c_str(), nullptr, AV_DICT_MATCH_CASE) != nullptr) {
            std::vector<std::string> names;
            for (void* owner : owners) {
                collect_option_names(owner, names);
            }
            throw UsageError("the option '{}' is not known here; {}", key,
                             suggest(key, names, "FFmpeg's manual lists those of each codec and format"));
        }
    }
}

void forget_complaints() {
    first_complaint().clear();
}

std::string failure_text(int status) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(status, text.data(), text.size());
    const std::string complaint = std::exchange(first_complaint(), {});
    const bool says_enough = complaint.empty() || status == AVERROR(ENOSPC) || status == AVERROR(ECONNREFUSED);
    return says_enough ? text.data() : fmt::format("{} ({})", text.data(), complaint);
}

int check(int status, std::string_view what) {
    if (status < 0) {
        throw Error("{}: {}", what, failure_text(status));
    }
    return status;
}

}  // namespace vidweir
