#pragma once

#include "pipeline/live/settings.hpp"
#include "service/configuration/http_settings.hpp"

namespace vidweir {

/// The control socket, where nothing names one.
std::string usual_socket();

constexpr size_t max_streams = 256;
constexpr size_t max_outputs = 32;

struct Configuration {
    /// As it was written, with `${NAME}` in place. This is what is changed and saved.
    Json document = Json::object();
    std::string device;
    std::string socket;
    std::optional<HttpSettings> http{};
    /// In the order of the document.
    std::vector<std::pair<std::string, StreamSettings>> streams{};

    /// Throws a UsageError that lists the names.
    [[nodiscard]] const StreamSettings& stream(const std::string& name) const;
};

/// Checks all that can be checked without a camera or a device. Throws a UsageError that names the mistake's path.
Configuration read_configuration(Json document);

Json configuration_schema();

}  // namespace vidweir
