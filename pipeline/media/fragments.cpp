#include "pipeline/media/fragments.hpp"

#include <cmath>
#include <utility>

#include "pipeline/media/ffmpeg.hpp"

namespace vidweir {
namespace {

constexpr std::string_view fragment_failed = "cannot make an MP4 fragment";

/// Collects what a muxer writes while it lives.
class Capture {
public:
    explicit Capture(AVFormatContext& context) : context_(context) {
        check(avio_open_dyn_buf(&context.pb), fragment_failed);
    }
    ~Capture() {
        uint8_t* bytes = nullptr;
        avio_close_dyn_buf(std::exchange(context_.pb, nullptr), &bytes);
        av_free(bytes);
    }
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    [[nodiscard]] std::string bytes() const {
        uint8_t* start = nullptr;
        const int size = avio_get_dyn_buf(context_.pb, &start);
        return {start, start + size};
    }

private:
    AVFormatContext& context_;
};

}  // namespace

struct FragmentWriter::State {
    std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> context{nullptr, avformat_free_context};
    AVStream* stream = nullptr;
    AVRational source_base{};
    std::optional<double> last_seconds;
    int64_t time = 0;
};

FragmentWriter::FragmentWriter(const Track& video) : state_(std::make_unique<State>()) {
    AVFormatContext* context = nullptr;
    check(avformat_alloc_output_context2(&context, nullptr, "mp4", nullptr), fragment_failed);
    state_->context.reset(context);
    state_->stream = allocated(avformat_new_stream(context, nullptr));
    check(avcodec_parameters_copy(state_->stream->codecpar, video.parameters.get()), fragment_failed);
    state_->stream->time_base = state_->source_base = rational(video.time_base);
}

FragmentWriter::~FragmentWriter() = default;

std::string FragmentWriter::add(const Packet& packet, bool follows_gap) {
    AVFormatContext& context = *state_->context;
    const Capture capture(context);
    const std::optional<double> before = std::exchange(state_->last_seconds, packet.seconds);
    if (!before) {
        Dictionary options(Options{{"movflags", "empty_moov+default_base_moof+frag_custom+skip_trailer"}});
        check(avformat_write_header(&context, options.address()), fragment_failed);
    }
    // How long a picture stays is not known yet, so each is given the time that the one before it stayed. After a
    // pause that would hold up all that follow.
    const double usual = static_cast<double>(packet.data->duration) * av_q2d(state_->source_base);
    const double waited = before && !follows_gap ? packet.seconds - *before : usual;
    const double seconds = waited > 3 * usual ? usual : waited;
    const OwnedPacket copy(allocated(av_packet_clone(packet.data.get())));
    copy->stream_index = 0;
    copy->pts = copy->dts = state_->time;
    copy->duration = std::max<int64_t>(1, std::llround(seconds / av_q2d(state_->stream->time_base)));
    state_->time += copy->duration;
    check(av_write_frame(&context, copy.get()), fragment_failed);
    check(av_write_frame(&context, nullptr), fragment_failed);
    return capture.bytes();
}

}  // namespace vidweir
