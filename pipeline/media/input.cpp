#include "pipeline/media/input.hpp"

#include <spdlog/spdlog.h>

#include <set>

#include "pipeline/media/decoder.hpp"
#include "pipeline/media/demuxer.hpp"

namespace vidweir {
namespace {

/// Audio is passed on without a frame rather than piled up.
constexpr size_t most_audio_held = 1024;

}  // namespace

Input::Input(InputSettings settings, FrameMemory memory, Interrupt interrupt)
    : settings_(std::move(settings)),
      interrupt_(std::move(interrupt)),
      demuxer_(std::make_unique<Demuxer>(settings_, interrupt_)),
      source_(demuxer_->source()),
      decoder_(std::make_unique<VideoDecoder>(*demuxer_, settings_, std::move(memory))) {}

Input::~Input() = default;

int Input::damaged_count() const {
    return decoder_->damaged_count();
}

void Input::skip_to_keyframe() {
    decoder_->skip_to_keyframe();
}

std::optional<Decoded> Input::read() {
    while (!ended_) {
        if (frames_ == settings_.frames) {
            ended_ = true;
            read_audio_to_last_frame();
            return with_audio(std::nullopt);
        }
        if (std::optional<Frame> frame = decoder_->receive(source_)) {
            ++frames_;
            video_seconds_ = static_cast<double>(frame->time + frame->duration) * source_.video.time_base.value();
            return with_audio(std::move(frame));
        }
        if (drained_) {
            ended_ = true;
            check_end();
        }
        if (ended_ || (frames_ > 0 && audio_.size() > most_audio_held)) {
            const auto all = std::exchange(audio_, {});
            return Decoded{std::nullopt, {all.begin(), all.end()}};
        }
        feed();
    }
    return std::nullopt;
}

void Input::feed() {
    std::optional<Packet> packet = interrupt_() ? std::nullopt : demuxer_->read();
    if (!packet) {
        drained_ = true;
        decoder_->send(nullptr);
    } else if (packet->track == Demuxer::video_track) {
        notice_();
        decoder_->send(packet->data.get());
    } else {
        audio_.push_back(std::move(*packet));
        if (settings_.live && frames_ == 0 && audio_.size() > most_audio_held) {
            audio_.pop_front();
        }
    }
}

Decoded Input::with_audio(std::optional<Frame> frame) {
    // Audio runs ahead of decoded video, and must not outlast a last frame that is yet to come.
    const auto is_due = [&](const Packet& packet) { return !settings_.frames || packet.seconds < video_seconds_; };
    const auto later = std::stable_partition(audio_.begin(), audio_.end(), is_due);
    Decoded decoded{std::move(frame), {audio_.begin(), later}};
    audio_.erase(audio_.begin(), later);
    return decoded;
}

void Input::read_audio_to_last_frame() {
    // Containers keep their tracks within about a second of each other.
    constexpr double most_lag = 2;
    std::set<int> complete;
    for (const Packet& packet : audio_) {
        complete.insert(packet.track);
    }
    while (!drained_ && complete.size() < source_.audio.size()) {
        std::optional<Packet> packet = demuxer_->read();
        if (!packet || packet->seconds > video_seconds_ + most_lag) {
            return;
        }
        if (packet->track != Demuxer::video_track && packet->seconds >= video_seconds_) {
            complete.insert(packet->track);
        } else if (packet->track != Demuxer::video_track) {
            audio_.push_back(std::move(*packet));
        }
    }
}

void Input::check_end() const {
    if (frames_ == 0) {
        const std::string reason = demuxer_->fault().value_or(decoder_->last_failure());
        throw Error("'{}' has no picture that can be decoded{}{}; it is empty or damaged", settings_.url,
                    reason.empty() ? "" : ": ", reason);
    }
    if (const auto& fault = demuxer_->fault(); fault && !interrupt_()) {
        const std::string message = fmt::format("'{}' breaks off after {} frames: {}", settings_.url, frames_, *fault);
        if (settings_.live) {
            throw Error("{}", message);
        }
        if (!settings_.salvage) {
            throw Error("{}; --salvage converts what there is", message);
        }
        spdlog::warn("{}", message);
    }
}

}  // namespace vidweir
