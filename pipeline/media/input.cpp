#include "pipeline/media/input.hpp"

#include <spdlog/spdlog.h>

#include <set>

#include "pipeline/media/decoder.hpp"
#include "pipeline/media/demuxer.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/media/video_copier.hpp"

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
        if (drained_ && !begin_next_part()) {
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
    using enum PacketTaker::Need;
    PacketTaker::Need need = taker_ != nullptr ? taker_->need() : frames;
    // The first frame tells what the input is, and a file's frames set its pace.
    need = need == packets && (frames_ == 0 || source_.runs_ahead) ? both : need;
    if (!packet) {
        drained_ = true;
        decoder_->send(nullptr);
        return;
    }
    if (packet->track == Demuxer::video_track) {
        return feed_video(*packet, need);
    }
    if (need != frames) {
        taker_->take_audio(*packet);
    }
    if (need != packets) {
        audio_.push_back(std::move(*packet));
        if (settings_.live && frames_ == 0 && audio_.size() > most_audio_held) {
            audio_.pop_front();
        }
    }
}

void Input::feed_video(const Packet& packet, PacketTaker::Need need) {
    constexpr size_t most_held = 600;
    notice_();
    const bool decodes = need != PacketTaker::Need::packets;
    if (decodes || held_.size() == most_held) {
        decode_held();
    }
    if (decodes) {
        decoder_->send(packet.data.get());
    }
    if (need == PacketTaker::Need::frames) {
        return copier_.reset();
    }
    if (!copier_) {
        copier_ = std::make_unique<VideoCopier>(is_first_part_ ? source_.video : demuxer_->source().video);
    }
    const std::optional<Packet> copy = copier_->take(packet, decoder_->reordered());
    if (!decodes && copy && copy->is_keyframe) {
        held_.clear();
        held_follows_on_ = false;
    }
    if (!decodes) {
        held_.push_back(packet);
    }
    if (copy) {
        taker_->take_video(*copy, copier_->track(), decodes);
    }
}

void Input::decode_held() {
    if (!std::exchange(held_follows_on_, true)) {
        decoder_->restart();
    }
    for (const Packet& packet : std::exchange(held_, {})) {
        decoder_->send(packet.data.get());
        while (decoder_->receive(source_)) {
        }
    }
}

Decoded Input::with_audio(std::optional<Frame> frame) {
    // Audio runs ahead of decoded video, and must not outlast a last frame that is yet to come.
    const auto is_due = [&](const Packet& packet) { return !settings_.frames || packet.seconds < video_seconds_; };
    const auto later = std::ranges::stable_partition(audio_, is_due).begin();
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

bool Input::begin_next_part() {
    if (interrupt_() || !demuxer_->open_next_part()) {
        return false;
    }
    decoder_->open(*demuxer_, settings_);
    copier_.reset();
    held_.clear();
    is_first_part_ = drained_ = false;
    return true;
}

void Input::check_end() {
    if (frames_ == 0) {
        const std::string reason = demuxer_->fault().value_or(decoder_->last_failure());
        throw NotVideo("'{}' has no picture that can be decoded{}{}; it is empty or damaged", settings_.url,
                       reason.empty() ? "" : ": ", reason);
    }
    if (const auto& fault = demuxer_->fault(); fault && !interrupt_()) {
        const std::string message = fmt::format("'{}' breaks off after {} frames: {}", settings_.url, frames_, *fault);
        if (settings_.live) {
            throw Error("{}", message);
        }
        if (settings_.salvage) {
            spdlog::warn("{}", message);
        } else if (!source_.seconds && (is_remote(settings_.url) || is_camera(settings_.url))) {
            breakage_ = message;
        } else {
            throw Error("{}; --salvage converts what there is", message);
        }
    }
}

}  // namespace vidweir
