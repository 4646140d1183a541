#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace vidweir {

/// Turns the clocks of an input's tracks, which may start anywhere and jump, into one that starts at 0 and does not.
/// All times are in microseconds.
class Timeline {
public:
    /// If `gaps_are_real`, as in a screen recording, time that passes without packets is kept however long it is.
    Timeline(std::optional<int64_t> start, bool gaps_are_real) : gaps_are_real_(gaps_are_real) {
        if (start) {
            latest_offset_ = -*start;
        }
    }

    /// What to add to the times of a track's next packet, given in the order of decoding.
    int64_t offset_for(int track, int64_t time, int64_t duration);
    /// The same for a packet that has no time of decoding.
    [[nodiscard]] int64_t offset_of(int track) const {
        return clocks_.contains(track) ? clocks_.at(track).offset : latest_offset_.value_or(0);
    }

    /// Whether a track's latest packet lies in time that the track had filled before a jump.
    [[nodiscard]] bool overlaps(int track) const;

private:
    struct Clock {
        int64_t offset = 0;
        int64_t last = 0;
        int64_t step = 0;
        /// How far all tracks had come at its latest packet.
        int64_t heard_at = 0;
        /// Its end before its latest jump.
        std::optional<int64_t> left_off{};

        [[nodiscard]] int64_t end() const { return last + step; }
    };

    [[nodiscard]] bool is_near_another(int track, int64_t time) const;
    /// Of the track that has come furthest.
    [[nodiscard]] int64_t end() const;

    bool gaps_are_real_;
    std::optional<int64_t> latest_offset_;
    std::map<int, Clock> clocks_;
};

}  // namespace vidweir
