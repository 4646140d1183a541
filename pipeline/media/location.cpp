#include "pipeline/media/location.hpp"
#include <fmt/format.h>
#include "pipeline/support/secrets.hpp"

namespace vidweir {
namespace {

std::string percent_encoded(const std::string& text) {
    std::string encoded;
    for (const unsigned char letter : text) {
        encoded +=
            std::isalnum(letter) != 0 ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
    }
    return encoded;
}

}  // namespace

std::optional<std::filesystem::path> local_path(const std::string& location) {
    for (const std::string_view prefix : {"file://", "file:"}) {
        if (location.starts_with(prefix)) {
            return location.substr(prefix.size());
        }
    }
    const size_t scheme_end = location.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
    const bool is_address = scheme_end != std::string::npos && location.compare(scheme_end, 3, "://") == 0;
    if (is_address || is_inherited(location)) {
        return std::nullopt;
    }
    return location;
}

std::optional<std::filesystem::path> socket_path(const std::string& location) {
    constexpr std::string_view prefix = "unix://";
    return location.starts_with(prefix) ? std::optional(location.substr(prefix.size())) : std::nullopt;
}

bool is_inherited(const std::string& location) {
    return location == "-" || location.starts_with("pipe:");
}

bool is_camera(const std::string& location) {
    return location.starts_with("/dev/video") || location.starts_with("/dev/v4l/");
}

bool is_remote(const std::string& location) {
    return !local_path(location) && !is_inherited(location) && !socket_path(location);
}

std::optional<std::string> with_credentials(std::string location, const std::string& user,
                                            const std::string& password) {
    const size_t host = location.find("://") + 3;
    if (!location.contains("://") || location.find('@') < location.find('/', host)) {
        return std::nullopt;
    }
    location.insert(host, fmt::format("{}:{}@", percent_encoded(user), percent_encoded(password)));
    keep_secrets_of(location);
    return location;
}

std::string ffmpeg_url(const std::string& location, bool is_output) {
    if (const auto path = local_path(location)) {
        return "file:" + path->string();
    }
    if (const auto path = socket_path(location)) {
        return "unix:" + path->string();
    }
    if (location == "-") {
        return is_output ? "pipe:1" : "pipe:0";
    }
    return location;
}

}  // namespace vidweir
