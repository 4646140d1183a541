#include "service/control/confinement.hpp"

#include <fmt/ranges.h>

#include <regex>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/filters/json_text.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/support/error.hpp"
#include "service/configuration/environment.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string_view>;

/// Null if it is not there. Wrong types are left for the configuration's own checks to name.
const Json& member(const Json& object, std::string_view key) {
    static const Json nothing;
    return object.is_object() && object.contains(key) ? object[key] : nothing;
}

void check_in_folders(const std::string& name, const std::vector<fs::path>& folders, const std::string& path) {
    const auto real = [](const fs::path& it) {
        std::error_code ignored;
        return fs::weakly_canonical(fs::absolute(it, ignored), ignored);
    };
    const fs::path file = name;
    const auto holds_it = [&](const fs::path& folder) {
        const fs::path way = real(file).lexically_relative(real(folder));
        return !way.empty() && way != "." && *way.begin() != "..";
    };
    const bool is_plain = std::count(file.begin(), file.end(), "..") == 0 && !name.contains('\0');
    if (!is_plain || !std::ranges::any_of(folders, holds_it)) {
        throw UsageError("{}: over HTTP, a file must be in one of the configuration's http.folders", path);
    }
}

void check_address(const std::string& url, const Names& schemes, const std::string& path) {
    const bool is_one_word = std::ranges::none_of(url, [](unsigned char letter) { return letter <= ' '; });
    if (!is_one_word || local_path(url) || !std::ranges::contains(schemes, url.substr(0, url.find("://")))) {
        throw UsageError("{}.url: over HTTP, give an address without spaces that starts with one of {}://", path,
                         fmt::join(schemes, "://, "));
    }
}

void check_options(const Json& endpoint, const Names& allowed, const std::string& path) {
    if (!member(endpoint, "format").is_null()) {
        throw UsageError("{}.format: this cannot be chosen over HTTP; leave it out", path);
    }
    for (const auto& option : member(endpoint, "options").items()) {
        if (!std::ranges::contains(allowed, option.key())) {
            throw UsageError("{}: this cannot be set over HTTP; only {} can",
                             member_path(path + ".options", option.key()), fmt::join(allowed, ", "));
        }
    }
}

/// The files that a chain names, each with its kind and its place.
std::map<std::pair<std::string, Parameter::Kind>, std::string> files_in(const Json& chain, const std::string& path) {
    std::map<std::pair<std::string, Parameter::Kind>, std::string> files;
    const Json list = chain_as_list(expanded(chain, path), path);
    for (const auto& item : list.items()) {
        const auto type = std::ranges::find_if(
            catalogue(), [&](const FilterType& it) { return member(item.value(), "type") == it.name; });
        for (const Parameter& parameter : type != catalogue().end() ? type->parameters : std::vector<Parameter>{}) {
            const Json& value = member(item.value(), parameter.name);
            if (value.is_string() &&
                (parameter.is_required() || (parameter.kind == Parameter::Kind::font && names_font_file(value)))) {
                files[{value, parameter.kind}] = fmt::format("{}[{}].{}", path, item.key(), parameter.name);
            }
        }
    }
    return files;
}

void check_chain(const Json& before, const Json& after, const HttpSettings& http, const std::string& path) {
    const auto known = files_in(before, path);
    for (const auto& [file, place] : files_in(after, path)) {
        if (!known.contains(file) && file.second == Parameter::Kind::source) {
            throw UsageError(
                "{}: kernel source cannot be loaded over HTTP; use the configuration or the control socket", place);
        }
        if (!known.contains(file)) {
            check_in_folders(file.first, http.folders, place);
        }
    }
}

void check_input(const Json& input, const std::string& path) {
    if (member(input, "url").is_string()) {
        check_address(input["url"], {"rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "tcp", "http", "https"}, path);
    }
    check_options(input, {"rtsp_transport"}, path);
}

void check_output(const Json& output, const HttpSettings& http, const std::string& path) {
    check_options(output, {"preset", "tune", "crf", "g", "q", "rtsp_transport"}, path);
    check_chain({}, member(output, "filters"), http, path + ".filters");
    if (!member(output, "url").is_string()) {
        return;
    }
    const std::optional<fs::path> file = local_path(output["url"]);
    if (!file) {
        return check_address(output["url"], {"rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "tcp"}, path);
    }
    check_in_folders(*file, http.folders, path + ".url");
    // Other codes can come to nothing, which would let two dots meet.
    static const std::regex other_code("%(?![YymdHMSjFs])");
    if (std::regex_search(file->string(), other_code)) {
        throw UsageError("{}.url: over HTTP, a name can have only the codes %Y %y %m %d %H %M %S %j %F %s", path);
    }
}

Json without_id(Json output) {
    if (output.is_object()) {
        output.erase("id");
    }
    return output;
}

void check_stream(const Json& before, const Json& after, const HttpSettings& http, const std::string& path) {
    if (member(after, "input") != member(before, "input")) {
        check_input(member(after, "input"), path + ".input");
    }
    check_chain(member(before, "filters"), member(after, "filters"), http, path + ".filters");
    const Json& known = member(before, "outputs");
    for (const auto& output : member(after, "outputs").items()) {
        // A second copy of one that is there would write where the caller has no say.
        const auto is_same = [&](const Json& other) { return without_id(other) == without_id(output.value()); };
        if (std::count_if(after["outputs"].begin(), after["outputs"].end(), is_same) >
            std::count_if(known.begin(), known.end(), is_same)) {
            check_output(output.value(), http, fmt::format("{}.outputs[{}]", path, output.key()));
        }
    }
}

}  // namespace

void check_confined(const Json& before, const Json& after, const HttpSettings& http) {
    for (const auto& stream : member(after, "streams").items()) {
        check_stream(member(member(before, "streams"), stream.key()), stream.value(), http,
                     member_path("streams", stream.key()));
    }
}

}  // namespace vidweir
