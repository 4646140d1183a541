#pragma once

#include "pipeline/media/ffmpeg.hpp"

namespace vidweir {

/// Joins the payloads of RTP packets into H.264 frames without waiting for the next frame to begin, as libavformat's
/// parser does; libavformat hides RTP's own end marks. Senders fill every fragment of a slice but the last, and most
/// send the same number of slices in every frame. Once a sender has shown both habits, a short payload of the last
/// slice ends its frame. One that breaks either is waited for from then on.
class FrameJoiner {
public:
    /// Whether it is an RTSP session with H.264, and nothing else in it needs a parser.
    static bool suits(const AVFormatContext& context);

    /// Takes payloads as libavformat gives them, with start codes. Returns the frames that are now whole.
    std::vector<Packet> add(Packet payload);

private:
    void learn_from_frame();
    Packet take_frame();

    std::vector<Packet> payloads_;
    /// The index of the payload that has the first slice, whose time is the frame's.
    size_t first_slice_at_ = 0;
    int slices_ = 0;
    bool is_keyframe_ = false;
    /// Whether payloads are passed over until a frame begins.
    bool is_lost_ = true;

    /// Of a fragment that is not its slice's last; 0 until one was seen.
    size_t full_size_ = 0;
    /// In a keyframe, and in other frames; 0 until one was seen.
    int key_slices_ = 0;
    int other_slices_ = 0;
    bool has_habits_ = true;
    bool ended_early_ = false;
};

}  // namespace vidweir
