#pragma once

#include "pipeline/live/governor.hpp"
#include "service/configuration/configuration.hpp"

namespace vidweir {

/// All the streams of a process, and the configuration that they follow. Every change, from a request or from the file,
/// is a new configuration given to `apply`.
class Fleet {
public:
    Fleet(std::function<std::shared_ptr<Device>()> open_device, Stream::Listener listener);
    ~Fleet();
    Fleet(const Fleet&) = delete;
    Fleet& operator=(const Fleet&) = delete;

    /// Prepares every stream that differs, and only then commits them, so a refusal alters nothing. One thread at a
    /// time may call it. Returns, for each stream that changed, the first picture that shows it.
    std::map<std::string, int64_t> apply(Configuration next);

    /// A configuration and its streams, which any thread may look at.
    struct View {
        std::shared_ptr<const Configuration> configuration;
        /// In the configuration's order.
        std::vector<std::shared_ptr<Stream>> streams;

        /// Throws a UsageError if there is none.
        [[nodiscard]] const Stream& stream(const std::string& name) const;
    };
    [[nodiscard]] View view() const;
    [[nodiscard]] std::shared_ptr<const Configuration> configuration() const;

    [[nodiscard]] const DeviceKeeper& keeper() const { return keeper_; }

private:
    DeviceKeeper keeper_;
    Stream::Listener listener_;
    mutable std::mutex mutex_;
    View current_;
};

}  // namespace vidweir
