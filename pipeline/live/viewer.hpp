#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "pipeline/live/receiver.hpp"
#include "pipeline/live/settings.hpp"

namespace vidweir {

enum class ViewKind : uint8_t { jpeg, h264 };
inline constexpr std::array view_kinds{ViewKind::jpeg, ViewKind::h264};

std::string_view name_of(ViewKind kind);
/// Throws a UsageError if this FFmpeg has no encoder for it.
const Encoding& encoding_for(ViewKind kind);

/// The coded pictures that wait for one person who watches. If they are slow, whole pictures are skipped: all but the
/// newest JPEG, or H.264 up to the next keyframe.
class Viewer : public Receiver {
public:
    /// `on_news` is called, on any thread, when there is something to take or the viewer is dismissed.
    Viewer(ViewKind kind, std::function<void()> on_news) : kind_(kind), on_news_(std::move(on_news)) {}

    [[nodiscard]] ViewKind kind() const { return kind_; }
    void send(const Packet& packet, const std::shared_ptr<const Layout>& layout) override;

    struct Picture {
        Packet packet;
        std::shared_ptr<const Layout> layout;
        bool follows_gap = false;
    };
    std::optional<Picture> take();

    /// Nothing more will come.
    void dismiss();
    [[nodiscard]] bool is_dismissed() const { return is_dismissed_; }

private:
    ViewKind kind_;
    std::function<void()> on_news_;
    std::atomic<bool> is_dismissed_ = false;

    std::mutex mutex_;
    std::deque<Picture> pictures_;
    size_t bytes_ = 0;
    int64_t newest_layout_ = 0;
    bool awaits_keyframe_ = true;
};

/// Those who watch a stream in one coding. A viewer leaves by being let go of. Safe across threads.
class Audience {
public:
    Audience() = default;
    ~Audience();
    Audience(const Audience&) = delete;
    Audience& operator=(const Audience&) = delete;

    void admit(const std::shared_ptr<Viewer>& viewer);
    [[nodiscard]] int size() const;

    /// Who is to get the picture that is going out now.
    Receivers serve();
    /// When they are owed a picture, even if the camera has no new one by then.
    [[nodiscard]] Clock::time_point due() const;
    /// True once, when nobody has watched for long enough that their encoder is not worth its memory.
    bool has_just_gone();

private:
    mutable std::mutex mutex_;
    std::vector<std::weak_ptr<Viewer>> viewers_;
    Clock::time_point due_ = Clock::time_point::max();
    std::optional<Clock::time_point> served_;
};

}  // namespace vidweir
