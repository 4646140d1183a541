#include "pipeline/stream/conversion.hpp"

#include <spdlog/spdlog.h>

#include "pipeline/media/encoder.hpp"
#include "pipeline/media/muxer.hpp"
#include "pipeline/stream/queue.hpp"
#include "pipeline/stream/worker.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

struct Filtered {
    std::optional<PendingFrame> frame;
    std::vector<Packet> audio;
};

/// The three threads of a job, and what they share.
class Threads {
public:
    Threads(Input& input, Decoded first, Converter& converter, VideoEncoder& encoder, Muxer& muxer,
            std::atomic<bool>& failed, const std::function<void(const Json&)>& measured)
        : input_(input),
          failed_(failed),
          measured_(measured),
          filtered_(std::max(2, converter.executor().depth() - 1)),
          decoder_("decode", guarded([this, first = std::move(first)]() mutable { decode(std::move(first)); })),
          filter_("filter", guarded([this, &converter] { filter(converter); })),
          encoder_("encode", guarded([this, &encoder, &muxer] { encode(encoder, muxer); })) {}

    ~Threads() { abandon(); }
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;

    /// Whether all is written, after waiting a little for that. Throws what a thread threw.
    bool is_done(bool stopping) {
        if (stopping || failed_) {
            decoder_.nudge();
            encoder_.nudge();
        }
        if (!encoder_.wait_for(std::chrono::milliseconds(100))) {
            return false;
        }
        const std::scoped_lock lock(mutex_);
        if (first_failure_) {
            std::rethrow_exception(first_failure_);
        }
        return true;
    }

    [[nodiscard]] int64_t frames() const { return frames_; }
    [[nodiscard]] double seconds() const { return seconds_; }

private:
    void abandon() {
        failed_ = true;
        decoded_.close();
        filtered_.close();
    }

    /// One thread's failure makes the others fail too, and only the first is the cause.
    std::function<void()> guarded(std::function<void()> work) {
        return [this, work = std::move(work)] {
            try {
                work();
            } catch (...) {
                const std::scoped_lock lock(mutex_);
                first_failure_ = first_failure_ ? first_failure_ : std::current_exception();
                abandon();
            }
        };
    }

    void decode(Decoded first) {
        for (std::optional<Decoded> next = std::move(first); next && decoded_.push(std::move(*next));) {
            next = input_.read();
        }
        decoded_.close();
    }

    void filter(Converter& converter) {
        while (std::optional<Decoded> next = decoded_.pop()) {
            Filtered filtered{std::nullopt, std::move(next->audio)};
            if (next->frame) {
                filtered.frame = converter.submit(*next->frame);
                next.reset();
            }
            if (!filtered_.push(std::move(filtered))) {
                return;
            }
        }
        filtered_.close();
    }

    void encode(VideoEncoder& encoder, Muxer& muxer) {
        const auto write = [&](const std::vector<Packet>& packets) {
            for (const Packet& packet : packets) {
                muxer.write_video(packet);
            }
        };
        for (std::optional<Filtered> next; (next = filtered_.pop()) && !failed_;) {
            if (next->frame) {
                std::vector<Finding> findings;
                const Frame frame = next->frame->collect(findings);
                for (const Finding& finding : findings) {
                    measured_(to_json(finding, frames_,
                                      static_cast<double>(frame.time) * input_.source().video.time_base.value()));
                }
                write(encoder.encode(frame));
                ++frames_;
                seconds_ = static_cast<double>(frame.time + frame.duration) * input_.source().video.time_base.value();
            }
            for (const Packet& packet : next->audio) {
                muxer.write_audio(packet);
            }
        }
        if (!failed_) {
            write(encoder.finish());
            muxer.finish();
        }
    }

    Input& input_;
    std::atomic<bool>& failed_;
    const std::function<void(const Json&)>& measured_;
    std::mutex mutex_;
    std::exception_ptr first_failure_;
    std::atomic<int64_t> frames_ = 0;
    std::atomic<double> seconds_ = 0;
    Queue<Decoded> decoded_;
    Queue<Filtered> filtered_;
    Worker decoder_;
    Worker filter_;
    Worker encoder_;
};

Progress progress_of(const Threads& threads, const Source& source, std::optional<int64_t> limit) {
    Progress progress{threads.frames()};
    if (source.seconds || limit) {
        const double by_time = source.seconds ? threads.seconds() / *source.seconds : 0;
        const double by_count = limit ? static_cast<double>(progress.frames) / static_cast<double>(*limit) : 0;
        progress.fraction = std::clamp(std::max(by_time, by_count), 0.0, 1.0);
    }
    return progress;
}

}  // namespace

Conversion::Conversion(InputSettings input, Recipe recipe, OutputSettings output)
    : input_(std::move(input)),
      recipe_(std::move(recipe)),
      encoding_(std::move(output)),
      destination_(encoding_, input_.url) {}

int64_t Conversion::run(const std::shared_ptr<Device>& device, const Watcher& watcher) {
    std::atomic<bool> failed = false;
    Input input(input_, memory_for_input(*device), [&] { return failed || watcher.should_stop(); });
    Decoded first = input.read().value();
    const Source& source = input.source();
    const VideoFormat format = first.frame.value().format;
    const auto gives_up = [&] { return watcher.should_stop() && source.seconds.has_value(); };

    VideoFormat as_coded = format;
    as_coded.pixels = source.planar_pixels != nullptr ? source.planar_pixels : format.pixels;
    Converter converter(device, encoding_.suit(recipe_, as_coded), format);
    const Plan& plan = converter.executor().plan();
    VideoEncoder encoder(encoding_, source, *as_coded.pixels, plan.output);
    Muxer muxer(encoding_, destination_.url(), encoder.track(), source.audio, [&] { return failed || gives_up(); });
    watcher.started(plan);

    Threads threads(input, std::move(first), converter, encoder, muxer, failed, watcher.measured);
    while (!gives_up() && !threads.is_done(watcher.should_stop())) {
        watcher.progressed(progress_of(threads, source, input_.frames));
    }
    if (gives_up()) {
        throw Error("stopped before the end, so '{}' was not written", encoding_.settings().url);
    }
    destination_.commit();
    if (input.breakage()) {
        throw Error("{}; those are kept in '{}'", *input.breakage(), encoding_.settings().url);
    }
    if (input.damaged_count() > 0) {
        spdlog::warn("'{}' is damaged; frames skipped or patched up: {}", input_.url, input.damaged_count());
    }
    return threads.frames();
}

}  // namespace vidweir
