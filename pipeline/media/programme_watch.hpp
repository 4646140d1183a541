#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace vidweir {

/// Finds the table in a transport stream that puts other tracks in the place of the first ones. Tracks that only come
/// or only go do not count, nor does anything in a stream of several programmes.
class ProgrammeWatch {
public:
    /// Takes the next bytes, and returns how many of them come before such a table, if there is one.
    std::optional<size_t> scan(std::span<const uint8_t> bytes);

    /// The next bytes do not follow on from the last.
    void note_jump();

    /// From now on, the track with this packet identifier may be replaced.
    void ignore(int identifier) { ignored_.insert(identifier); }

private:
    struct Programme {
        int number = 0;
        /// Each one's packet identifier and stream type.
        std::set<std::pair<int, int>> tracks;
    };

    static Programme programme_in(std::span<const uint8_t> table);
    void note_list(std::span<const uint8_t> table);
    bool replaces_first(const Programme& programme);

    /// What may be the start of a packet, and then the new bytes.
    std::vector<uint8_t> unread_;
    std::optional<Programme> first_;
    std::set<int> ignored_;
    /// The programmes in the latest list.
    std::set<int> listed_;
    bool has_several_ = false;
};

}  // namespace vidweir
