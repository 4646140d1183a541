#pragma once

#include <filesystem>

#include "service/configuration/section.hpp"

namespace vidweir {

struct HttpSettings {
    /// As it was written, and as a numeric address and a port.
    std::string listen;
    std::string address{};
    uint16_t port = 0;
    /// Empty if there is none.
    std::string token{};
    std::string view_token{};
    /// Where callers may have files read and written.
    std::vector<std::filesystem::path> folders{};
};

const Section& http_section();
/// Throws a UsageError, also if the address is open to others and there is no token.
HttpSettings read_http(const Json& given);

/// Whether "HOST" or "HOST:PORT" can only mean this machine.
bool names_loopback(const std::string& authority);

}  // namespace vidweir
