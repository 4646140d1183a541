#pragma once

#include <deque>

#include "pipeline/media/types.hpp"
#include "pipeline/video/frame_pool.hpp"

namespace vidweir {

inline std::vector<std::string> decoder_choices() {
    return {"auto", "software", "nvdec", "vaapi"};
}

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
    /// One of `decoder_choices`.
    std::string decoder = "auto";
    /// How long an address may keep the reader waiting.
    std::optional<double> timeout_seconds{};
    /// For a stream: little delay, times as they come, and no pictures from damage until the next keyframe.
    bool live = false;

    bool operator==(const InputSettings&) const = default;
};

/// Throws a UsageError unless it is empty or names a demuxer or device.
void check_input_format(const std::string& name);

/// Where frames are decoded to, and with what.
struct FrameMemory {
    FramePool pool{};
    /// Whether frames that a decoder leaves elsewhere are copied there.
    bool required = false;
    /// Whether the frames go on to an NVIDIA GPU, whose decoder is then at hand.
    bool is_for_nvidia = false;
    /// A fair share of the cores; 0 for all.
    int threads = 0;
};

/// A frame and the audio that came with it. Audio that outlasts the video comes without one.
struct Decoded {
    std::optional<Frame> frame;
    std::vector<Packet> audio;
};

/// One who may want an input's own packets.
class PacketTaker {
public:
    /// With `packets` alone, a camera's video is not decoded, but kept from its last keyframe in case that changes.
    enum class Need : uint8_t { frames, both, packets };

    virtual ~PacketTaker() = default;
    /// Asked for each packet as it comes in.
    virtual Need need() = 0;
    virtual void take_video(const Packet& packet, const Track& track, bool is_decoded) = 0;
    virtual void take_audio(const Packet& packet) = 0;
};

class Demuxer;
class VideoCopier;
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
    void pass_packets_to(PacketTaker& taker) { taker_ = &taker; }

    /// Decodes nothing until the next keyframe, to catch up.
    void skip_to_keyframe();

    /// After the end: why a camera broke off. What it gave until then cannot be had again, so `read` does not throw.
    [[nodiscard]] const std::optional<std::string>& breakage() const { return breakage_; }

    /// Frames that were skipped or patched up.
    [[nodiscard]] int damaged_count() const;

private:
    /// Passes on one packet, or the end.
    void feed();
    void feed_video(const Packet& packet, PacketTaker::Need need);
    /// Brings the decoder up to date, and shows none of it.
    void decode_held();
    Decoded with_audio(std::optional<Frame> frame);
    void read_audio_to_last_frame();
    /// False at the true end.
    bool begin_next_part();
    void check_end();

    InputSettings settings_;
    Interrupt interrupt_;
    std::unique_ptr<Demuxer> demuxer_;
    Source source_;
    std::unique_ptr<VideoDecoder> decoder_;
    PacketTaker* taker_ = nullptr;
    std::unique_ptr<VideoCopier> copier_;
    /// Video that was not decoded, and whether that follows on from what was.
    std::vector<Packet> held_;
    bool held_follows_on_ = true;
    std::deque<Packet> audio_;
    std::function<void()> notice_ = [] {};
    int64_t frames_ = 0;
    /// Where the latest frame ends.
    double video_seconds_ = 0;
    std::optional<std::string> breakage_;
    bool is_first_part_ = true;
    bool drained_ = false;
    bool ended_ = false;
};

}  // namespace vidweir
