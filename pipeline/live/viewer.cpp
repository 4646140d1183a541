#include "pipeline/live/viewer.hpp"

#include <algorithm>
#include <utility>

namespace vidweir {

std::string_view name_of(ViewKind kind) {
    return kind == ViewKind::jpeg ? "jpeg" : "h264";
}

const Encoding& encoding_for(ViewKind kind) {
    if (kind == ViewKind::jpeg) {
        // Huffman tables made for each picture would take a second pass over it.
        static const Encoding jpeg(
            {.url = "stream.mjpg", .format = "mjpeg", .options = {{"q", "4"}, {"huffman", "default"}}, .live = true});
        return jpeg;
    }
    static const Encoding h264({.url = "stream.mp4", .codec = "h264", .pixel_format = "yuv420p", .live = true});
    return h264;
}

void Viewer::send(const Packet& packet, const std::shared_ptr<const Layout>& layout) {
    constexpr double longest_wait = 1;
    constexpr size_t most_bytes = size_t{8} << 20U;
    std::unique_lock lock(mutex_);
    // An encoder that has been replaced may still be giving up its last frames.
    if (packet.track != video_track || layout->number < newest_layout_) {
        return;
    }
    newest_layout_ = layout->number;
    if (!pictures_.empty() && (kind_ == ViewKind::jpeg || bytes_ > most_bytes ||
                               packet.seconds - pictures_.front().packet.seconds > longest_wait)) {
        pictures_.clear();
        bytes_ = 0;
        awaits_keyframe_ = true;
    }
    if (awaits_keyframe_ && !packet.is_keyframe) {
        return;
    }
    pictures_.push_back({packet, layout, std::exchange(awaits_keyframe_, false)});
    bytes_ += packet.bytes;
    lock.unlock();
    on_news_();
}

std::optional<Viewer::Picture> Viewer::take() {
    const std::scoped_lock lock(mutex_);
    if (pictures_.empty()) {
        return std::nullopt;
    }
    Picture picture = std::move(pictures_.front());
    pictures_.pop_front();
    bytes_ -= picture.packet.bytes;
    return picture;
}

void Viewer::dismiss() {
    is_dismissed_ = true;
    on_news_();
}

Audience::~Audience() {
    for (const auto& known : viewers_) {
        if (const auto viewer = known.lock()) {
            viewer->dismiss();
        }
    }
}

void Audience::admit(const std::shared_ptr<Viewer>& viewer) {
    // Long enough for the next frame of most cameras, so that asking for stills in a loop makes no extra pictures.
    constexpr double patience = 0.12;
    const std::scoped_lock lock(mutex_);
    std::erase_if(viewers_, [](const auto& known) { return known.expired(); });
    due_ = std::min(viewers_.empty() ? Clock::time_point::max() : due_, later(Clock::now(), patience));
    viewers_.push_back(viewer);
}

int Audience::size() const {
    const std::scoped_lock lock(mutex_);
    return static_cast<int>(std::ranges::count_if(viewers_, [](const auto& known) { return !known.expired(); }));
}

Receivers Audience::serve() {
    constexpr double longest_silence = 1.1;
    const std::scoped_lock lock(mutex_);
    Receivers present;
    for (const auto& known : viewers_) {
        if (auto viewer = known.lock()) {
            present.push_back(std::move(viewer));
        }
    }
    served_ = Clock::now();
    due_ = later(*served_, longest_silence);
    return present;
}

Clock::time_point Audience::due() const {
    const bool is_empty = size() == 0;
    const std::scoped_lock lock(mutex_);
    return is_empty ? Clock::time_point::max() : due_;
}

bool Audience::has_just_gone() {
    constexpr double grace = 5;
    const std::scoped_lock lock(mutex_);
    return served_ && seconds_since(*served_) > grace && std::exchange(served_, std::nullopt);
}

}  // namespace vidweir
