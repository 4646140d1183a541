#include "service/configuration/shard.hpp"

#include <regex>

#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

/// FNV-1a.
uint64_t name_hash(std::string_view name) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char letter : name) {
        hash = (hash ^ letter) * 0x100000001b3;
    }
    return hash;
}

/// The numbers of SplitMix64, seeded with the name's hash.
uint64_t claim_of(int shard, uint64_t hash) {
    uint64_t bits = hash + 0x9e3779b97f4a7c15 * (shard + 1);
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111eb;
    return bits ^ bits >> 31U;
}

}  // namespace

Shard Shard::from_text(const std::string& text) {
    std::smatch parts;
    if (text.size() < 16 && std::regex_match(text, parts, std::regex("([0-9]{1,5})/([0-9]{1,5})"))) {
        if (const Shard shard{std::stoi(parts[1]), std::stoi(parts[2])};
            shard.index < shard.count && shard.count <= most) {
            return shard;
        }
    }
    throw UsageError("--shard: {} is not allowed; give I/N, with I from 0 to N-1 and N up to {}", shown(text), most);
}

int Shard::owner_of(std::string_view stream) const {
    // The highest claim wins, so a new shard takes streams from the others and none moves between those.
    const uint64_t hash = name_hash(stream);
    int owner = 0;
    for (int other = 1; other < count; ++other) {
        owner = claim_of(other, hash) > claim_of(owner, hash) ? other : owner;
    }
    return owner;
}

std::vector<Json> Shard::shares_of(const Json& document, int count) {
    const bool has_streams = document.contains("streams") && document["streams"].is_object();
    Json common = document;
    const Json streams = has_streams ? std::exchange(common["streams"], Json::object()) : Json::object();
    std::vector<Json> shares(count, common);
    for (const auto& stream : streams.items()) {
        // The names differ, so the share need not be searched for each.
        Json& share = shares[Shard{0, count}.owner_of(stream.key())]["streams"];
        share.get_ref<Json::object_t&>().emplace_back(stream.key(), stream.value());
    }
    return shares;
}

}  // namespace vidweir
