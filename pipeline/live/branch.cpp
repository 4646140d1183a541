#include "pipeline/live/branch.hpp"

#include <spdlog/spdlog.h>

#include <cmath>

namespace vidweir {
namespace {

constexpr int ticks_per_second = 90000;

Source for_encoder(Source source, std::optional<double> fps) {
    source.video.time_base = {1, ticks_per_second};
    if (fps && *fps < source.video.frame_rate.value()) {
        source.video.frame_rate = simplified({std::llround(*fps * 1000), 1000});
    }
    return source;
}

}  // namespace

Branch::Branch(Encoding encoding, Source source, const PixelFormat& input, const VideoFormat& format,
               std::optional<double> fps, int threads, Tally& tally)
    : encoding_(std::move(encoding)),
      source_(for_encoder(std::move(source), fps)),
      input_(input),
      format_(format),
      fps_(fps),
      threads_(threads),
      tally_(tally),

      worker_("encode", [this] { run(); }) {}

Branch::~Branch() {
    deliveries_.close();
}

void Branch::open() {
    encoder_ = std::make_unique<VideoEncoder>(encoding_, source_, input_, format_, threads_);
    layout_ = nullptr;
}

bool Branch::wants(double seconds, double duration) const {
    return !fps_ || seconds + duration / 2 >= next_due_;
}

void Branch::hold_audio(const std::vector<Packet>& audio, const std::shared_ptr<const Source>& source) {
    constexpr size_t most_held = 5000;
    if (std::exchange(held_source_, source) != source || held_audio_.size() > most_held) {
        held_audio_.clear();
    }
    held_audio_.append_range(audio);
}

void Branch::deliver(Delivery delivery) {
    if (fps_) {
        const double interval = 1 / *fps_;
        next_due_ = (delivery.seconds - next_due_ < interval ? next_due_ : delivery.seconds) + interval;
        delivery.duration = std::max(delivery.duration, interval);
    }
    hold_audio(delivery.audio, delivery.source);
    delivery.audio = std::exchange(held_audio_, {});
    ++*backlog_;
    deliveries_.push(std::move(delivery));
}

void Branch::end() {
    ++*backlog_;
    deliveries_.push(std::nullopt);
}

void Branch::run() {
    for (bool goes_on = true; goes_on; --*backlog_) {
        std::optional<std::optional<Delivery>> next = deliveries_.pop();
        goes_on = next.has_value();
        try {
            if (next && *next) {
                encode(**next);
                note_fault({});
            } else {
                flush(goes_on);
            }
        } catch (const std::exception& failure) {
            // The next picture gets a fresh encoder.
            encoder_.reset();
            note_fault(failure.what());
            for (const auto& receiver : next && *next ? (*next)->receivers : Receivers{}) {
                receiver->count_dropped_frame();
            }
        }
    }
}

std::string Branch::fault() const {
    const std::scoped_lock lock(mutex_);
    return fault_;
}

void Branch::note_fault(const std::string& fault) {
    if (const std::scoped_lock lock(mutex_); std::exchange(fault_, fault) == fault || fault.empty()) {
        return;
    }
    // An encoder that fails on every other picture must not flood the log.
    if (Clock::now() >= next_complaint_) {
        next_complaint_ = later(Clock::now(), 10);
        spdlog::error("{}: {}", encoding_.settings().url, fault);
    }
}

void Branch::encode(Delivery& delivery) {
    const Clock::time_point start = Clock::now();
    Frame frame = delivery.frame.collect();
    tally_.time(Step::convert, start);
    if (!encoder_) {
        open();
    }
    const auto is_known = [&](const std::shared_ptr<Receiver>& receiver) { return receivers_.contains(receiver); };
    // A receiver that joins may come from a newer encoder, so it needs a newer layout as well as a keyframe.
    bool as_keyframe =
        !layout_ || layout_source_ != delivery.source || !std::ranges::all_of(delivery.receivers, is_known);
    if (as_keyframe) {
        layout_source_ = delivery.source;
        layout_ = new_layout(encoder_->track(), delivery.source->audio);
    }
    const bool by_the_clock = !encoding_.codec_options().contains("g");
    // The next picture of a still screen is as far off as the last.
    const double gap = std::max(delivery.duration, delivery.seconds - std::exchange(last_seconds_, delivery.seconds));
    as_keyframe = as_keyframe || (by_the_clock && delivery.seconds + gap / 2 >= last_keyframe_ + 1);
    last_keyframe_ = as_keyframe ? delivery.seconds : last_keyframe_;
    receivers_ = {delivery.receivers.begin(), delivery.receivers.end()};

    frame.time = std::llround(delivery.seconds * ticks_per_second);
    frame.duration = std::llround(delivery.duration * ticks_per_second);
    const Clock::time_point converted = Clock::now();
    send(encoder_->encode(frame, as_keyframe));
    tally_.time(Step::encode, converted);
    if (delivery.received) {
        tally_.time(Step::total, *delivery.received);
    }
    for (const auto& receiver : delivery.receivers) {
        for (const Packet& packet : delivery.audio) {
            receiver->send(packet, layout_);
        }
    }
}

void Branch::flush(bool closes_receivers) {
    if (encoder_ && layout_) {
        send(encoder_->finish());
    }
    encoder_.reset();
    for (const auto& known : receivers_) {
        if (const auto receiver = known.lock(); receiver && closes_receivers) {
            receiver->close_for_now();
        }
    }
}

void Branch::send(std::vector<Packet> video) {
    for (Packet& packet : video) {
        packet.track = Receiver::video_track;
        for (const auto& known : receivers_) {
            if (const auto receiver = known.lock()) {
                receiver->send(packet, layout_);
            }
        }
    }
}

}  // namespace vidweir
