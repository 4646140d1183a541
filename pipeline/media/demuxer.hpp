#pragma once

#include <chrono>
#include "pipeline/media/ffmpeg.hpp"
#include "pipeline/media/frame_joiner.hpp"
#include "pipeline/media/input.hpp"
#include "pipeline/media/timeline.hpp"
#include "pipeline/media/transport_parts.hpp"

namespace vidweir {

/// Reads the packets of an input's main video track and of its audio tracks, on one steady timeline.
class Demuxer {
public:
    static constexpr int video_track = -1;

    Demuxer(InputSettings settings, Interrupt interrupt);

    [[nodiscard]] const Source& source() const { return source_; }
    /// The container's shape of a pixel, which overrules the codec's.
    [[nodiscard]] AVRational pixel_aspect() const { return video_->sample_aspect_ratio; }

    /// If not, the frame rate is a guess.
    [[nodiscard]] bool was_probed() const { return !joiner_; }

    /// Nothing at the end. A packet's track is `video_track` or an index into the source's audio.
    std::optional<Packet> read();

    /// After the end: goes on with the next part of a transport stream, if there is one. The source's video is then
    /// that part's, and its audio stays as it was.
    bool open_next_part();

    /// After the end: why the input stopped short, if it did.
    [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

private:
    /// Starts the time for one blocking call.
    void allow_time();
    [[nodiscard]] bool is_overdue() const { return std::chrono::steady_clock::now() > deadline_; }
    [[nodiscard]] std::string reason_for(int status) const;
    [[noreturn]] void give_up(std::string_view action, int status) const;
    void open();
    void time_by_arrival();
    void probe();
    /// Returns when the earliest of them starts.
    std::optional<int64_t> choose_tracks();
    /// Leaves out this part's audio where it is not of the same kind.
    void fit_audio_to(std::vector<Track> first);
    /// Stops reading a stream, and says so once if it is sound.
    void leave_out(int index, std::string_view reason);
    std::optional<Packet> read_any();
    /// An RTP packet may hold several frames of audio, and a time for the first only.
    void fill_in_audio_time(AVPacket& packet);
    void note_end(int status);

    InputSettings settings_;
    Interrupt interrupt_;
    std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::time_point::max();
    ComplaintCount complaints_ = 0;
    /// Before the context, which reads from it.
    std::optional<TransportParts> parts_;
    std::unique_ptr<AVFormatContext, Release<AVFormatContext, avformat_close_input>> context_;
    AVStream* video_ = nullptr;
    Source source_;
    std::map<int, int> track_of_stream_;
    std::optional<FrameJoiner> joiner_;
    std::deque<Packet> joined_;
    std::map<int, int64_t> next_audio_times_;
    Timeline timeline_{0, true};
    double seconds_read_ = 0;
    int64_t bytes_read_ = 0;
    bool last_was_cut_ = false;
    std::optional<std::string> fault_;
};

}  // namespace vidweir
