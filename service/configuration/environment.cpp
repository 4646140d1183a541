#include "service/configuration/environment.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <cstdlib>

#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/secrets.hpp"

namespace vidweir {
namespace {

/// Whether a variable stands where an address has its password or its key. A short one in the path is a mere name.
bool hides_a_secret(const std::string& before, std::string_view value, const std::string& after) {
    constexpr size_t shortest_key = 7;
    const size_t scheme_end = before.find("://");
    if (scheme_end == std::string::npos || before.starts_with("file:")) {
        return false;
    }
    const bool is_in_path = before.find('/', scheme_end + 3) != std::string::npos;
    const bool is_password = before.find(':', scheme_end + 3) != std::string::npos && after.contains('@');
    return is_password || (is_in_path && value.size() >= shortest_key);
}

/// Clients go by these, so a stream that is named like a secret keeps its name.
bool is_label(const std::string& key) {
    return key == "name" || key == "stream" || key == "id" || key == "state" || key == "type";
}

}  // namespace

std::string expanded(const std::string& text) {
    std::string result;
    size_t done = 0;
    for (size_t start = text.find("${"); start != std::string::npos; start = text.find("${", done)) {
        if (start > done && text[start - 1] == '$') {
            result += text.substr(done, start - 1 - done) + "${";
            done = start + 2;
            continue;
        }
        const size_t end =
            text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_", start + 2);
        if (end == std::string::npos || text[end] != '}' || end == start + 2) {
            throw UsageError("'${{' must begin a variable such as ${{NAME}}; write $${{ for the signs themselves");
        }
        const std::string name = text.substr(start + 2, end - start - 2);
        const char* value = std::getenv(name.c_str());
        if (value == nullptr) {
            throw UsageError("the environment variable {} is not set; set it, or write its value here", name);
        }
        result += text.substr(done, start - done);
        if (hides_a_secret(result, value, text.substr(end))) {
            keep_secret(value);
        }
        result += value;
        done = end + 1;
    }
    result += text.substr(done);
    keep_secrets_of(result);
    return result;
}

Json expanded(Json document, const std::string& path) {
    if (document.is_string()) {
        return at_place(path, [&] { return expanded(document.get<std::string>()); });
    }
    if (document.is_structured()) {
        for (const auto& item : document.items()) {
            const std::string place =
                document.is_array() ? fmt::format("{}[{}]", path, item.key()) : member_path(path, item.key());
            item.value() = expanded(std::move(item.value()), place);
            if (is_secret_key(item.key()) && item.value().is_string()) {
                keep_secret(item.value().get<std::string>());
            }
        }
    }
    return document;
}

Json escaped(Json document) {
    if (document.is_string()) {
        return boost::replace_all_copy(document.get<std::string>(), "${", "$${");
    }
    if (document.is_structured()) {
        for (Json& value : document) {
            value = escaped(std::move(value));
        }
    }
    return document;
}

bool is_secret_key(std::string_view key) {
    constexpr std::array words{"password", "passphrase", "token",    "secret", "headers",
                               "cookies",  "streamid",   "playpath", "_key"};
    return std::ranges::any_of(words, [&](const char* word) { return key.contains(word); });
}

Json without_secrets(Json document) {
    if (document.is_string()) {
        return masked(document.get<std::string>());
    }
    if (document.is_structured()) {
        for (const auto& item : document.items()) {
            Json& value = item.value();
            const std::string text = value.is_string() ? value.get<std::string>() : "";
            const bool is_variable = text.starts_with("${") && text.find('}') == text.size() - 1;
            if (!is_variable && !(value.is_string() && is_label(item.key()))) {
                value =
                    is_secret_key(item.key()) && value.is_primitive() ? Json("***") : without_secrets(std::move(value));
            }
        }
    }
    return document;
}

}  // namespace vidweir
