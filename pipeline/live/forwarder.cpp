#include "pipeline/live/forwarder.hpp"

namespace vidweir {

void Forwarder::set_receivers(Receivers receivers) {
    const std::scoped_lock lock(mutex_);
    receivers_.swap(receivers);
}

bool Forwarder::has_receivers() const {
    const std::scoped_lock lock(mutex_);
    return !receivers_.empty();
}

void Forwarder::send_video(const Packet& packet, const Track& track, const std::shared_ptr<const Source>& source) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(source_, source) != source || layout_->video.parameters != track.parameters) {
        layout_ = new_layout(track, source->audio);
    }
    const double own = seconds_of_decoding(packet, track);
    const bool is_timed = source->has_times || source->runs_ahead;
    const double placed =
        clock_.place({{}, {}, source, is_timed ? own : Seconds(Clock::now().time_since_epoch()).count(), Clock::now()});
    Packet moved = packet.shifted(placed - own);
    moved.track = Receiver::video_track;
    for (const auto& receiver : receivers_) {
        receiver->send(moved, layout_);
    }
}

void Forwarder::send_audio(const Packet& packet, const std::shared_ptr<const Source>& source) {
    const std::scoped_lock lock(mutex_);
    if (source != source_) {
        return;
    }
    for (const auto& receiver : receivers_) {
        receiver->send(packet.shifted(clock_.offset()), layout_);
    }
}

void Forwarder::end() {
    const std::scoped_lock lock(mutex_);
    for (const auto& receiver : receivers_) {
        receiver->close_for_now();
    }
}

}  // namespace vidweir
