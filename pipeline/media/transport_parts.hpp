#pragma once

#include "pipeline/media/ffmpeg.hpp"
#include "pipeline/media/programme_watch.hpp"

namespace vidweir {

/// Hands out a transport stream in parts, each of which ends where its tracks are replaced, as they are between
/// recordings that were joined. libavformat would keep to the old tracks there, and lose the rest.
class TransportParts {
public:
    /// Takes the bytes away from a context that has read only its header.
    explicit TransportParts(AVFormatContext& opened);
    TransportParts(const TransportParts&) = delete;
    TransportParts& operator=(const TransportParts&) = delete;

    /// The context that read the last part must be closed.
    AVIOContext* begin_part();
    /// Where this part begins in the whole.
    [[nodiscard]] int64_t start() const { return start_; }
    /// After the end of a part: whether another follows.
    [[nodiscard]] bool has_more() const { return is_at_splice_; }

    void ignore(const AVStream& stream) { watch_.ignore(stream.id); }

private:
    static int read(void* opaque, uint8_t* bytes, int most) noexcept;
    static int64_t seek(void* opaque, int64_t offset, int whence) noexcept;

    std::shared_ptr<AVIOContext> whole_;
    std::shared_ptr<AVIOContext> part_;
    ProgrammeWatch watch_;
    int64_t start_ = 0;
    bool is_at_splice_ = false;
};

}  // namespace vidweir
