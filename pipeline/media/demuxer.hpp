#pragma once

#include "pipeline/media/ffmpeg.hpp"
#include "pipeline/media/input.hpp"
#include "pipeline/media/timeline.hpp"

namespace vidweir {

/// Reads the packets of an input's main video track and of its audio tracks, on one steady timeline.
class Demuxer {
public:
    static constexpr int video_track = -1;

    Demuxer(const InputSettings& settings, Interrupt interrupt);

    [[nodiscard]] const Source& source() const { return source_; }
    /// The container's shape of a pixel, which overrules the codec's.
    [[nodiscard]] AVRational pixel_aspect() const { return video_->sample_aspect_ratio; }

    /// Nothing at the end. A packet's track is `video_track` or an index into the source's audio.
    std::optional<Packet> read();

    /// After the end: why the input stopped short, if it did.
    [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

private:
    void open(const InputSettings& settings);
    void choose_tracks();
    void note_end(int status);

    std::string name_;
    Interrupt interrupt_;
    ComplaintCount complaints_ = 0;
    std::unique_ptr<AVFormatContext, Release<AVFormatContext, avformat_close_input>> context_;
    AVStream* video_ = nullptr;
    Source source_;
    std::map<int, int> track_of_stream_;
    Timeline timeline_{0, true};
    double seconds_read_ = 0;
    int64_t bytes_read_ = 0;
    bool last_was_cut_ = false;
    std::optional<std::string> fault_;
};

}  // namespace vidweir
