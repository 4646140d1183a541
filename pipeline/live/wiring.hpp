#pragma once

#include "pipeline/live/branch.hpp"
#include "pipeline/live/sink.hpp"
#include "pipeline/live/viewer.hpp"

namespace vidweir {

/// What a camera gives: all that a stream's plans depend on, apart from its settings.
struct Feed {
    VideoFormat format;
    std::shared_ptr<const Source> source;
};

/// Everything that one state of a stream's settings comes to: compiled, warmed, and swapped in whole between two
/// frames. A new wiring shares the sinks and encoders that it has in common with the one before.
struct Wiring {
    struct Output {
        LiveOutputSettings settings;
        std::shared_ptr<Sink> sink;
        /// What its encoder takes. Once real frames have fixed it, only a change of the chain's size can alter it.
        std::optional<VideoFormat> format{};
        /// The pixels that `format` was chosen for.
        const PixelFormat* chosen_for = nullptr;
        /// The size that the filters give.
        Size natural_size{};
        bool is_settled = false;
        /// Why it gets no pictures.
        std::string fault{};
    };

    /// The way from the filtered picture to one encoder.
    struct Route {
        /// Of the pictures and their coding, and of the coding alone.
        std::string identity;
        std::string coding;
        VideoFormat format;
        const PixelFormat* chosen_for = nullptr;
        std::shared_ptr<Branch> branch;
        Receivers sinks{};
        /// In place of sinks; the route then runs only while someone watches.
        Audience* audience = nullptr;
        std::shared_ptr<Executor> executor{};
        /// Made by the filter thread when it is first needed.
        std::shared_ptr<std::optional<Frame>> no_signal = std::make_shared<std::optional<Frame>>();

        /// The filter thread's note of the last scene that it sent this way: see `Stream::scene_`.
        mutable int64_t scene = 0;

        [[nodiscard]] bool is_in_use() const { return audience == nullptr || audience->size() > 0; }
    };

    StreamSettings settings;
    /// Nothing before the first frame; network outputs then get "no signal" in a format that is a guess.
    std::optional<Feed> feed{};
    /// Whether the input is a file or a pattern, which never keeps the stream waiting.
    bool plays_a_file = false;
    std::vector<Output> outputs{};
    /// The outputs' sinks that take the camera's own packets, and so have no route.
    Receivers copies{};
    /// After `outputs`, so that encoders finish before their sinks do.
    std::vector<Route> routes{};
    std::unique_ptr<Executor> executor{};
    /// The last scene that went through `executor`.
    int64_t scene = 0;
    /// Why the stream's chain does not suit the feed.
    std::string fault{};
    /// What its executors run on.
    std::shared_ptr<Device> device{};
    /// Whether a fault in it is the device's, so that making it again may help.
    bool awaits_device = false;
    /// Of encoders that sinks have left. Their pictures must be out before the new encoders' are.
    std::vector<std::shared_ptr<const std::atomic<int>>> backlogs{};

    [[nodiscard]] bool is_in_use() const { return std::ranges::any_of(routes, &Route::is_in_use); }
};

struct WiringRequest {
    std::string stream;
    StreamSettings settings;
    std::optional<Feed> feed;
    /// May be null.
    const Wiring* before = nullptr;
    /// A user's change is refused whole; a camera's cannot be, so what does not suit it is marked with its fault.
    bool may_refuse = true;
    /// One for each of `view_kinds`, if the stream can be watched.
    std::span<Audience> audiences{};
    /// See `DeviceKeeper::threads`.
    int threads = 0;
};

/// Opens no output. Takes about a second for each program that is not cached.
std::shared_ptr<Wiring> make_wiring(const WiringRequest& request, const std::shared_ptr<Device>& device, Tally& tally);

/// Stands for a camera that has not been seen yet.
const std::shared_ptr<const Source>& unknown_source();

}  // namespace vidweir
