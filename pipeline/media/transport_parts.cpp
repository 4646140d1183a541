#include "pipeline/media/transport_parts.hpp"

#include <utility>

namespace vidweir {

TransportParts::TransportParts(AVFormatContext& opened) : whole_(std::exchange(opened.pb, nullptr), avio_close) {}

AVIOContext* TransportParts::begin_part() {
    start_ = avio_tell(whole_.get());
    watch_ = {};
    is_at_splice_ = false;
    constexpr int buffer_bytes = 32768;
    std::unique_ptr<void, void (*)(void*)> buffer(allocated(av_malloc(buffer_bytes)), av_free);
    AVIOContext* part =
        allocated(avio_alloc_context(static_cast<uint8_t*>(buffer.get()), buffer_bytes, 0, this, read, nullptr, seek));
    // From here on libavformat may exchange the buffer for another.
    std::ignore = buffer.release();
    part_ = {part, [](AVIOContext* context) {
                 av_free(context->buffer);
                 avio_context_free(&context);
             }};
    part->seekable = whole_->seekable & AVIO_SEEKABLE_NORMAL;
    return part;
}

int TransportParts::read(void* opaque, uint8_t* bytes, int most) noexcept {
    auto& self = *static_cast<TransportParts*>(opaque);
    int count = self.is_at_splice_ ? 0 : avio_read_partial(self.whole_.get(), bytes, most);
    try {
        if (const auto before = count > 0 ? self.watch_.scan({bytes, static_cast<size_t>(count)}) : std::nullopt) {
            // The rest is still in the buffer, so even a pipe can go back to it.
            avio_skip(self.whole_.get(), static_cast<int>(*before) - count);
            count = static_cast<int>(*before);
            self.is_at_splice_ = true;
        }
    } catch (const std::bad_alloc&) {
        return AVERROR(ENOMEM);
    }
    return count == 0 ? AVERROR_EOF : count;
}

int64_t TransportParts::seek(void* opaque, int64_t offset, int whence) noexcept {
    auto& self = *static_cast<TransportParts*>(opaque);
    AVIOContext* whole = self.whole_.get();
    const int64_t place = whence == AVSEEK_SIZE ? avio_size(whole)
                          : whence == SEEK_SET  ? avio_seek(whole, self.start_ + offset, SEEK_SET)
                                                : AVERROR(ENOSYS);
    if (whence == SEEK_SET && place >= 0) {
        self.watch_.note_jump();
        self.is_at_splice_ = false;
    }
    return place < 0 ? place : place - self.start_;
}

}  // namespace vidweir
