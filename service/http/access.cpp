#include "service/http/access.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string.hpp>
#include <charconv>

namespace vidweir {
namespace {

/// Its time depends on the guess's length alone.
bool matches(std::string_view guess, std::string_view token) {
    size_t difference = guess.size() ^ token.size();
    for (size_t index = 0; index < guess.size() && !token.empty(); ++index) {
        difference |= static_cast<uint8_t>(guess[index] ^ token[index % token.size()]);
    }
    return difference == 0 && !token.empty();
}

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    for (size_t at = 0; at < text.size(); ++at) {
        auto byte = static_cast<uint8_t>(text[at]);
        if (byte == '%' && at + 2 < text.size()) {
            std::from_chars(text.data() + at + 1, text.data() + at + 3, byte, 16);
            at += 2;
        }
        decoded += static_cast<char>(byte);
    }
    return decoded;
}

/// What follows `prefix` in the first item of a list that starts with it.
std::string item_after(std::string_view prefix, const std::string& list, const char* separators) {
    std::vector<std::string> items;
    boost::split(items, list, boost::is_any_of(separators));
    const auto found = std::ranges::find_if(items, [&](const std::string& item) { return item.starts_with(prefix); });
    return found == items.end() ? "" : found->substr(prefix.size());
}

}  // namespace

std::optional<Response> refuse_foreign(const Request& request, const HttpSettings& settings) {
    const std::string host = request.host.value_or("");
    if (request.origin && !boost::iequals(*request.origin, "http://" + host) &&
        !boost::iequals(*request.origin, "https://" + host)) {
        return Response{403, "Pages from other sites cannot call vidweir. A proxy must pass the Host header on.\n"};
    }
    // A site can make its own name lead here, and its pages then count as ours.
    if (settings.token.empty() && request.host && !names_loopback(host)) {
        return Response{403, "Without a token, vidweir answers only to localhost and loopback addresses.\n"};
    }
    return std::nullopt;
}

std::optional<Role> role_of(const Request& request, const HttpSettings& settings) {
    constexpr std::string_view scheme = "Bearer ";
    const std::string bearer = boost::istarts_with(request.authorization, scheme)
                                   ? boost::trim_copy(request.authorization.substr(scheme.size()))
                                   : "";
    const std::string offered = item_after("token.", request.protocols, ", ");
    const auto is_given = [&](const std::string& token) {
        return matches(bearer, token) || matches(offered, boost::algorithm::hex_lower(token));
    };
    if (settings.token.empty() || is_given(settings.token)) {
        return Role::steerer;
    }
    // Addresses end up in logs and histories, so only the lesser token counts in one.
    if (is_given(settings.view_token) ||
        matches(percent_decoded(item_after("token=", request.target, "?&")), settings.view_token)) {
        return Role::watcher;
    }
    return std::nullopt;
}

}  // namespace vidweir
