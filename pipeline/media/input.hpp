#pragma once

#include <deque>

#include "pipeline/media/types.hpp"
#include "pipeline/video/frame_pool.hpp"

namespace vidweir {

struct InputSettings {
    /// A file, an address, `-`, or whatever `format` takes.
    std::string url;
    /// A demuxer or device, if it is not to be found out.
    std::string format{};
    Options options{};
    /// These overrule the tags.
    std::optional<Matrix> matrix{};
    std::optional<Range> range{};
    /// The input ends after this many frames, and its audio with them.
    std::optional<int64_t> frames{};
    /// Whether an input that breaks off counts as ended, not as failed.
    bool salvage = false;
    /// For a stream: little delay, times as they come, and no pictures from damage until the next keyframe.
    bool live = false;

    bool operator==(const InputSettings&) const = default;
};

/// Throws a UsageError unless it is empty or names a demuxer or device.
void check_input_format(const std::string& name);

/// Where frames are decoded to.
struct FrameMemory {
    FramePool pool{};
    /// Whether frames that a decoder leaves elsewhere are copied there.
    bool required = false;
};

/// A frame and the audio that came with it. Audio that outlasts the video comes without one.
struct Decoded {
    std::optional<Frame> frame;
    std::vector<Packet> audio;
};

class Demuxer;
class VideoDecoder;

/// A file, a camera or a pipe, as frames on a timeline that starts at 0.
class Input {
public:
    Input(InputSettings settings, FrameMemory memory, Interrupt interrupt);
    ~Input();
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    /// Complete once the first frame is read, and constant from then on.
    [[nodiscard]] const Source& source() const { return source_; }

    /// Nothing at the end. The first result has a frame. Throws if the input breaks off or has no picture at all.
    std::optional<Decoded> read();

    /// `notice` is called as each comes in, before it is decoded.
    void on_video_packet(std::function<void()> notice) { notice_ = std::move(notice); }
    /// Decodes nothing until the next keyframe, to catch up.
    void skip_to_keyframe();

    /// Frames that were skipped or patched up.
    [[nodiscard]] int damaged_count() const;

private:
    /// Passes on one packet, or the end.
    void feed();
    Decoded with_audio(std::optional<Frame> frame);
    void read_audio_to_last_frame();
    void check_end() const;

    InputSettings settings_;
    Interrupt interrupt_;
    std::unique_ptr<Demuxer> demuxer_;
    Source source_;
    std::unique_ptr<VideoDecoder> decoder_;
    std::deque<Packet> audio_;
    std::function<void()> notice_ = [] {};
    int64_t frames_ = 0;
    /// Where the latest frame ends.
    double video_seconds_ = 0;
    bool drained_ = false;
    bool ended_ = false;
};

}  // namespace vidweir
