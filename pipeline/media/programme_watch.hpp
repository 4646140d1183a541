#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace vidweir {

/// Finds the table in a transport stream that ends a programme, or puts other tracks in the place of its first ones.
/// Tracks that only come or only go do not count.
class ProgrammeWatch {
public:
    /// Takes the next bytes, and returns how many of them come before such a table, if there is one.
    std::optional<size_t> scan(std::span<const uint8_t> bytes);

    /// The next bytes do not follow on from the last.
    void note_jump() { unread_.clear(); }

    /// From now on, the track with this packet identifier may be replaced or end.
    void ignore(int identifier) { ignored_.insert(identifier); }

private:
    /// Each one's packet identifier and stream type.
    using Tracks = std::set<std::pair<int, int>>;

    [[nodiscard]] bool misses_any(const Tracks& before, const Tracks& after) const;
    bool ends_programme(std::span<const uint8_t> list);
    bool replaces_tracks(std::span<const uint8_t> map);

    /// What may be the start of a packet, and then the new bytes.
    std::vector<uint8_t> unread_;
    /// By their numbers, as they were first seen.
    std::map<int, Tracks> programmes_;
    /// Some cameras give their programme a number that no list has.
    std::set<int> ever_listed_;
    std::set<int> ignored_;
};

}  // namespace vidweir
