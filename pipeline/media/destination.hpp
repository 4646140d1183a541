#pragma once

#include <filesystem>

#include "pipeline/media/encoding.hpp"

namespace vidweir {

/// Where a job's output goes. Files are made in a hidden folder beside their place, and moved there only when they are
/// whole. Pipes, devices and addresses are written in place.
class Destination {
public:
    /// Throws if the output is the input, exists and may not be replaced, or cannot be made.
    Destination(const Encoding& encoding, const std::string& input);
    /// Removes whatever was not committed.
    ~Destination();
    Destination(const Destination&) = delete;
    Destination& operator=(const Destination&) = delete;

    /// What the muxer is to open.
    [[nodiscard]] const std::string& url() const { return url_; }

    void commit();

private:
    void check_replaceable(const std::filesystem::path& path) const;

    std::optional<std::filesystem::path> input_;
    bool overwrite_;
    std::filesystem::path drafts_;
    std::string url_;
};

}  // namespace vidweir
