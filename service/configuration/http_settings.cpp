#include "service/configuration/http_settings.hpp"

#include <boost/asio/ip/address.hpp>
#include <regex>

#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

struct Authority {
    boost::asio::ip::address address;
    std::optional<int> port;
};

/// No name but localhost is looked up, since others can be made to lead anywhere.
std::optional<Authority> parse_authority(const std::string& text) {
    static const std::regex pattern(R"((?:\[([0-9a-f:.]+)\]|([0-9.]*)|(localhost))(?::([0-9]{1,5}))?)",
                                    std::regex::icase);
    std::smatch parts;
    if (text.size() > 64 || !std::regex_match(text, parts, pattern)) {
        return std::nullopt;
    }
    const std::string host = parts[3].matched ? "127.0.0.1" : parts.str(1) + parts.str(2);
    boost::system::error_code failure;
    const auto address = boost::asio::ip::make_address(host.empty() ? "0.0.0.0" : host, failure);
    if (failure) {
        return std::nullopt;
    }
    return Authority{address, parts[4].matched ? std::optional(std::stoi(parts[4])) : std::nullopt};
}

std::string read_token(const Json& http, const std::string& key) {
    std::string token = http.value(key, "");
    const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
    if (http.contains(key) && (token.empty() || token.size() > 512 || !std::ranges::all_of(token, is_plain))) {
        throw UsageError("http.{}: give from 1 to 512 ASCII letters, digits and signs, without spaces", key);
    }
    return token;
}

}  // namespace

const Section& http_section() {
    static const Section section{
        {Parameter::text("listen", "HOST:PORT; any host but loopback needs a token", "127.0.0.1:8080"),
         Parameter::text("token", "The bearer token that lets a caller watch and steer"),
         Parameter::text("view_token", "One that only lets a caller watch")},
        {{"folders",
          {{"description", "Where callers may have files read and written"},
           {"type", "array"},
           {"items", {{"type", "string"}, {"minLength", 1}}}}}}};
    return section;
}

HttpSettings read_http(const Json& given) {
    const Json http = http_section().read(given, "http");
    const std::optional<Authority> authority = parse_authority(http["listen"]);
    if (!authority || !authority->port || authority->port > UINT16_MAX) {
        throw UsageError("http.listen: {} is not allowed; give an address and a port, such as 127.0.0.1:8080",
                         shown(http["listen"]));
    }
    HttpSettings settings{http["listen"], authority->address.to_string(), static_cast<uint16_t>(*authority->port),
                          read_token(http, "token"), read_token(http, "view_token")};
    if (settings.token.empty() && !authority->address.is_loopback()) {
        throw UsageError(
            "http.listen: others can reach {}, so it needs a token; set http.token, or VIDWEIR_TOKEN with "
            "--listen",
            settings.listen);
    }
    if (!settings.view_token.empty() && (settings.token.empty() || settings.token == settings.view_token)) {
        throw UsageError("http.view_token: this needs a different http.token beside it");
    }
    const Json folders = http.value("folders", Json::array());
    for (const Json& folder : folders) {
        if (!folders.is_array() || !folder.is_string() || folder.get<std::string>().empty()) {
            throw UsageError(R"(http.folders: give a list of folders, such as ["recordings"])");
        }
        settings.folders.emplace_back(folder.get<std::string>());
    }
    return settings;
}

bool names_loopback(const std::string& authority) {
    const std::optional<Authority> parsed = parse_authority(authority);
    return parsed && parsed->address.is_loopback();
}

}  // namespace vidweir
