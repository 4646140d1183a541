#pragma once

#include "pipeline/media/encoding.hpp"

namespace vidweir {

/// Writes encoded video and a source's audio to one place. Audio is copied where the container takes it, encoded anew
/// where it does not, and left out where it holds none.
class Muxer {
public:
    /// Writes the header. `url` is in FFmpeg's form; messages use the one in the encoding's settings.
    Muxer(const Encoding& encoding, const std::string& url, const Track& video, const std::vector<Track>& audio,
          Interrupt interrupt);
    ~Muxer();
    Muxer(const Muxer&) = delete;
    Muxer& operator=(const Muxer&) = delete;

    void write_video(const Packet& packet);
    void write_audio(const Packet& packet);
    /// Until this returns, the output is not whole.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Whether the output is pictures, each in a file whose name is the url with a number in place of `%d`.
bool writes_numbered_files(const Encoding& encoding);

}  // namespace vidweir
