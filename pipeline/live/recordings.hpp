#pragma once

#include <filesystem>

#include "pipeline/live/settings.hpp"

namespace vidweir {

/// Names an output's files, and removes those that are past keeping.
///
/// Only files that this output made are ever removed. They are listed in `.STREAM.ID.segments`, in the last folder of
/// the pattern that has no `%` in it: one JSON list a line, of the path from there, the inode and the time of birth.
class Recordings {
public:
    /// `pattern` is for strftime.
    Recordings(std::filesystem::path pattern, const std::string& owner, std::optional<double> keep_hours);

    /// Makes a new, empty file and its folders. If the name is taken, `-1`, `-2` and so on go before its ending.
    std::filesystem::path begin_file();

private:
    std::filesystem::path create(const std::filesystem::path& wanted);
    void remove_expired() const;

    std::filesystem::path pattern_;
    std::filesystem::path ledger_;
    std::optional<double> keep_hours_;
    std::filesystem::path last_wanted_;
    int last_number_ = 0;
};

}  // namespace vidweir
