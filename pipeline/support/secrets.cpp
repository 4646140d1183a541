#include "pipeline/support/secrets.hpp"

#include <algorithm>
#include <mutex>
#include <set>

namespace vidweir {
namespace {

constexpr std::string_view stars = "***";

/// `rest` is what follows "://".
std::string masked_address(std::string_view scheme, std::string_view rest) {
    std::string shown;
    // People type '/', '?' and '@' in passwords without escaping them, so all before the last '@' counts.
    if (const size_t at = rest.rfind('@'); at != std::string_view::npos && at > 0) {
        shown = std::string(stars) + "@";
        rest.remove_prefix(at + 1);
    }
    size_t end = std::min(rest.find('?'), rest.size());
    if (const size_t slash = rest.substr(0, end).rfind('/');
        scheme.starts_with("rtmp") && slash != std::string_view::npos) {
        end = slash;
    }
    return shown.append(rest.substr(0, end + 1)).append(end + 1 < rest.size() ? stars : "");
}

struct KnownSecrets {
    std::mutex mutex;
    /// A secret comes before those that it starts with.
    std::set<std::string, std::greater<>> texts;
};

KnownSecrets& known_secrets() {
    static KnownSecrets known;
    return known;
}

std::string without_known_secrets(std::string text) {
    const std::scoped_lock lock(known_secrets().mutex);
    for (const std::string& secret : known_secrets().texts) {
        for (size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + stars.size())) {
            text.replace(at, secret.size(), stars);
        }
    }
    return text;
}

}  // namespace

void keep_secret(const std::string& secret) {
    constexpr size_t shortest = 4;
    const std::scoped_lock lock(known_secrets().mutex);
    if (secret.size() >= shortest) {
        known_secrets().texts.insert(secret);
    }
}

void keep_secrets_of(const std::string& url) {
    const size_t start = url.find("://");
    if (start == std::string::npos) {
        return;
    }
    if (const size_t colon = url.find(':', start + 1), at = url.rfind('@'); at != std::string::npos && colon < at) {
        keep_secret(url.substr(colon + 1, at - colon - 1));
    }
    for (const std::string_view key : {"pass", "pwd", "token", "key", "streamid", "secret"}) {
        if (const size_t equals = url.find('=', url.find(key, url.find('?'))); equals != std::string::npos) {
            keep_secret(url.substr(equals + 1, url.find('&', equals) - equals - 1));
        }
    }
    // Short last parts are words such as "live", which a log needs for other things.
    constexpr size_t shortest_key = 8;
    if (const std::string last = url.substr(url.rfind('/') + 1);
        url.starts_with("rtmp") && last.size() >= shortest_key && url.rfind('/') > start + 2) {
        keep_secret(last);
    }
}

std::string masked(std::string_view given) {
    const std::string cleared = without_known_secrets(std::string(given));
    std::string_view text = cleared;
    std::string shown;
    for (size_t mark = text.find("://"); mark != std::string_view::npos; mark = text.find("://")) {
        const size_t start = text.substr(0, mark).find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1;
        const size_t word_end = std::min(text.find_first_of(" \n", mark), text.size());
        const size_t end = std::max(mark + 3, text.substr(0, word_end).find_last_not_of("'\":;,)") + 1);
        shown.append(text.substr(0, mark + 3));
        shown += masked_address(text.substr(start, mark - start), text.substr(mark + 3, end - mark - 3));
        text.remove_prefix(end);
    }
    return shown.append(text);
}

}  // namespace vidweir
