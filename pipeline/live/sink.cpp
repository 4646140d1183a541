#include "pipeline/live/sink.hpp"

#include <spdlog/spdlog.h>

#include "pipeline/media/location.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_queued_bytes = size_t{48} << 20U;
/// A disk may stall for a while and lose nothing; a viewer would rather skip.
constexpr double longest_recording_queue = 30;
constexpr double longest_network_queue = 2;
constexpr double seconds_to_finish = 1;

std::optional<Recordings> recordings_for(const std::string& name, const SinkSettings& settings,
                                         const Encoding& encoding) {
    const std::optional<fs::path> path = local_path(settings.output.url);
    std::error_code ignored;
    const bool is_snapshot = encoding.muxer_is("image2") && !settings.output.url.contains('%');
    if (path && *path != "/dev/stdout" && !fs::is_other(*path, ignored) && !encoding.muxer_is("hls,dash,null") &&
        !is_snapshot) {
        return Recordings(*path, name, settings.keep_hours);
    }
    return std::nullopt;
}

/// Whether a recording broke off before its first picture, as on a full disk.
bool is_stump(const fs::path& file, const Encoding& encoding) {
    // A longer file has something worth keeping in it, even if it cannot be read just now.
    constexpr uintmax_t longest_stump = 1 << 20;
    std::error_code ignored;
    const uintmax_t size = fs::file_size(file, ignored);
    if (size == 0 || size > longest_stump || !encoding.muxer_is("mp4,mov,matroska,webm,mpegts,flv")) {
        return size == 0;
    }
    try {
        return !Input({"file:" + file.string()}, {}, [] { return false; }).read();
    } catch (const NotVideo&) {
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

bool same_audio(const Layout& a, const Layout& b) {
    return std::ranges::equal(a.audio, b.audio, same_coding);
}

}  // namespace

Sink::Sink(const std::string& stream, SinkSettings settings, Tally& tally)
    : name_(stream + "." + settings.id),
      settings_(std::move(settings)),
      encoding_(settings_.output),
      recordings_(recordings_for(name_, settings_, encoding_)),
      tally_(tally),
      worker_("output", [this] { run(); }) {}

Sink::~Sink() {
    stop();
}

bool Sink::waits_for_camera() const {
    return is_recording() || encoding_.muxer_is("rawvideo,yuv4mpegpipe");
}

bool Sink::follows_size() const {
    return (is_recording() && settings_.segment_seconds) ||
           encoding_.muxer_is("mpegts,hls,h264,hevc,mjpeg,mpjpeg,image2,null");
}

void Sink::send(const Packet& packet, const std::shared_ptr<const Layout>& layout) {
    const std::scoped_lock lock(mutex_);
    const bool is_video = packet.track == video_track;
    const double longest = is_recording() ? longest_recording_queue : longest_network_queue;
    if (is_video && !items_.empty() &&
        (queued_bytes_ > most_queued_bytes || Seconds(Clock::now() - items_.front().queued).count() > longest)) {
        status_.frames_dropped +=
            std::ranges::count_if(items_, [](const Item& item) { return item.packet.track == video_track; });
        items_.clear();
        queued_bytes_ = 0;
        awaits_keyframe_ = true;
    }
    // An encoder that it has left may still be giving up its last frames.
    const bool is_stale = layout->number < newest_layout_;
    newest_layout_ = std::max(newest_layout_, layout->number);
    if (is_stale || (awaits_keyframe_ && !packet.is_keyframe)) {
        status_.frames_dropped += is_video ? 1 : 0;
        return;
    }
    awaits_keyframe_ = false;
    queued_bytes_ += packet.bytes;
    items_.push_back({packet, layout});
    changed_.notify_all();
}

void Sink::count_dropped_frame() {
    const std::scoped_lock lock(mutex_);
    ++status_.frames_dropped;
}

void Sink::close_for_now() {
    const std::scoped_lock lock(mutex_);
    items_.push_back({});
    changed_.notify_all();
}

void Sink::stop() {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(stopping_, true)) {
        last_chance_.set(later(Clock::now(), seconds_to_finish));
    }
    changed_.notify_all();
}

void Sink::watch() {
    if (!is_recording() && deadline_.has_passed()) {
        worker_.nudge();
    }
}

SinkStatus Sink::status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
}

std::optional<Sink::Item> Sink::next_item() {
    std::unique_lock lock(mutex_);
    deadline_.clear();
    changed_.wait(lock, [&] { return stopping_ || !items_.empty(); });
    deadline_.set(later(Clock::now(), settings_.timeout_seconds));
    if (items_.empty()) {
        return std::nullopt;
    }
    Item item = std::move(items_.front());
    items_.pop_front();
    queued_bytes_ -= item.packet.bytes;
    return item;
}

void Sink::run() {
    for (bool goes_on = true; goes_on;) {
        const std::optional<Item> item = next_item();
        goes_on = item.has_value();
        try {
            if (item && item->layout) {
                write(*item);
            } else {
                close();
                report("waiting", "");
            }
        } catch (const std::exception& failure) {
            const bool timed_out = !is_recording() && deadline_.has_passed();
            // Whatever a dead peer is still owed is not waited for.
            deadline_.set({});
            muxer_.reset();
            if (std::error_code ignored; file_ && is_stump(*file_, encoding_)) {
                fs::remove(*file_, ignored);
            }
            file_.reset();
            next_attempt_ = back_off_.next_attempt();
            report("reconnecting", timed_out ? fmt::format("'{}' took nothing for {} s", settings_.output.url,
                                                           settings_.timeout_seconds)
                                             : failure.what());
        }
    }
}

void Sink::write(const Item& item) {
    const Packet& packet = item.packet;
    const bool is_video = packet.track == video_track;
    if (packet.is_keyframe && muxer_ && must_reopen(item)) {
        close();
    }
    if (packet.is_keyframe && !muxer_ && Clock::now() >= next_attempt_ &&
        (is_recording() || !last_chance_.has_passed())) {
        open(item);
    }
    if (muxer_ && std::exchange(current_, item.layout) != item.layout) {
        audio_fits_ = same_audio(*opened_for_, *current_);
    }
    if (muxer_ && is_video) {
        const Clock::time_point start = Clock::now();
        muxer_->write_video(packet.shifted(-origin_));
        tally_.time(Step::write, start);
    } else if (muxer_ && audio_fits_ && packet.seconds >= origin_) {
        muxer_->write_audio(packet.shifted(-origin_));
    }
    if (muxer_ && packet.seconds > origin_ + 2) {
        back_off_.reset();
    }
    const std::scoped_lock lock(mutex_);
    (muxer_ ? status_.frames_written : status_.frames_dropped) += is_video ? 1 : 0;
    status_.bytes += muxer_ ? static_cast<int64_t>(packet.bytes) : 0;
}

bool Sink::must_reopen(const Item& keyframe) const {
    if (is_recording() &&
        (encoding_.muxer_is("image2") || (settings_.segment_seconds && keyframe.packet.seconds >= segment_end_))) {
        return true;
    }
    if (keyframe.layout == current_) {
        return false;
    }
    // One long file keeps its video rather than be split for audio that it has no track for.
    const bool is_one_file = is_recording() && !settings_.segment_seconds;
    const bool video_fits =
        same_coding(opened_for_->video, keyframe.layout->video) || (follows_size() && !settings_.segment_seconds);
    return !video_fits || (!is_one_file && !same_audio(*opened_for_, *keyframe.layout));
}

void Sink::open(const Item& keyframe) {
    std::string url = ffmpeg_url(settings_.output.url, true);
    if (recordings_) {
        file_ = recordings_->begin_file();
        url = "file:" + file_->string();
    } else if (const auto path = local_path(settings_.output.url)) {
        std::error_code ignored;
        fs::create_directories(path->parent_path(), ignored);
        // The HLS muxer removes old segments only if it is given a plain path.
        url = fs::absolute(*path);
    }
    // A disk that is slow is waited for, since giving up would only lose more.
    // The same goes for standard output, whose reader would not learn that a frame was broken off.
    const auto gives_up = [this, can_reopen = !is_inherited(settings_.output.url)] {
        return !is_recording() && ((can_reopen && deadline_.has_passed()) || last_chance_.has_passed());
    };
    muxer_ = std::make_unique<Muxer>(encoding_, url, keyframe.layout->video, keyframe.layout->audio, gives_up);
    opened_for_ = keyframe.layout;
    current_ = nullptr;
    origin_ = keyframe.packet.seconds;
    // Keyframes come within a frame of each second, and one that is a little early will do.
    const double length = settings_.segment_seconds.value_or(0);
    segment_end_ = origin_ + length - std::min(0.25, length / 4);
    report("running", "");
}

void Sink::close() {
    if (muxer_) {
        muxer_->finish();
        muxer_.reset();
        file_.reset();
    }
}

void Sink::report(const std::string& state, const std::string& reason) {
    std::unique_lock lock(mutex_);
    const bool had_failed = !status_.reason.empty();
    const bool is_news = reason != status_.reason && !stopping_;
    status_.state = state;
    status_.reason = reason;
    lock.unlock();
    if (is_news && !reason.empty()) {
        spdlog::warn("{}: {}", name_, reason);
    } else if (is_news && had_failed && state == "running") {
        spdlog::info("{}: writing again", name_);
    }
}

}  // namespace vidweir
