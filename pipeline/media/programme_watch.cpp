#include "pipeline/media/programme_watch.hpp"

extern "C" {
#include <libavutil/crc.h>
}

#include <algorithm>
#include <cstring>

namespace vidweir {
namespace {

// The layouts are those of ISO/IEC 13818-1, 2.4.3 and 2.4.4.
constexpr size_t transport_packet_bytes = 188;
constexpr uint8_t sync_byte = 0x47;
constexpr uint8_t list_of_programmes = 0;
constexpr uint8_t map_of_programme = 2;
constexpr size_t table_header_bytes = 8;

/// The low `bits` of the two bytes at `place`.
int field_at(std::span<const uint8_t> bytes, size_t place, int bits) {
    return (bytes[place] * 256 + bytes[place + 1]) % (1 << bits);
}

/// The list or map that is in force and lies whole in this packet, less its checksum; otherwise nothing.
std::span<const uint8_t> table_in(std::span<const uint8_t> packet) {
    constexpr size_t checksum_bytes = 4;
    const bool begins_table = (packet[1] & 0xC0U) == 0x40 && (packet[3] & 0xD0U) == 0x10;
    size_t start = (packet[3] & 0x20U) != 0 ? 5 + packet[4] : 4;
    if (!begins_table || start >= packet.size()) {
        return {};
    }
    start += 1 + packet[start];
    if (start + table_header_bytes > packet.size()) {
        return {};
    }
    const std::span rest = packet.subspan(start);
    const size_t length = 3 + field_at(rest, 1, 12);
    const bool is_table = (rest[0] == list_of_programmes || rest[0] == map_of_programme) && (rest[5] & 1U) != 0 &&
                          rest[7] == 0 && length >= table_header_bytes + 4 + checksum_bytes && length <= rest.size() &&
                          av_crc(av_crc_get_table(AV_CRC_32_IEEE), UINT32_MAX, rest.data(), length) == 0;
    return rest.first(is_table ? length - checksum_bytes : 0);
}

}  // namespace

std::optional<size_t> ProgrammeWatch::scan(std::span<const uint8_t> bytes) {
    const size_t kept = unread_.size();
    unread_.append_range(bytes);
    const size_t places = unread_.size() - std::min(unread_.size(), transport_packet_bytes - 1);
    // The checksum tells a table from chance, so there is no need to know where packets lie, or what pads them.
    for (size_t place = 0; place < places; ++place) {
        const auto* sync = static_cast<const uint8_t*>(std::memchr(&unread_[place], sync_byte, places - place));
        if (sync == nullptr) {
            break;
        }
        place = sync - unread_.data();
        const std::span table = table_in({sync, transport_packet_bytes});
        if (!table.empty() && (table[0] == list_of_programmes ? ends_programme(table) : replaces_tracks(table))) {
            return place - std::min(place, kept);
        }
    }
    unread_.erase(unread_.begin(), unread_.begin() + static_cast<ptrdiff_t>(places));
    return std::nullopt;
}

bool ProgrammeWatch::misses_any(const Tracks& before, const Tracks& after) const {
    return std::ranges::any_of(
        before, [&](const auto& track) { return !ignored_.contains(track.first) && !after.contains(track); });
}

bool ProgrammeWatch::ends_programme(std::span<const uint8_t> list) {
    std::set<int> numbers;
    for (size_t place = table_header_bytes; place + 4 <= list.size(); place += 4) {
        numbers.insert(field_at(list, place, 16));
    }
    ever_listed_.insert_range(numbers);
    return std::ranges::any_of(programmes_, [&](const auto& it) {
        return ever_listed_.contains(it.first) && !numbers.contains(it.first) && misses_any(it.second, {});
    });
}

bool ProgrammeWatch::replaces_tracks(std::span<const uint8_t> map) {
    Tracks tracks;
    for (size_t place = table_header_bytes + 4 + field_at(map, table_header_bytes + 2, 12); place + 5 <= map.size();
         place += 5 + field_at(map, place + 3, 12)) {
        tracks.emplace(field_at(map, place + 1, 13), map[place]);
    }
    const Tracks& first = programmes_.try_emplace(field_at(map, 3, 16), tracks).first->second;
    return misses_any(first, tracks) && !std::ranges::includes(first, tracks);
}

}  // namespace vidweir
