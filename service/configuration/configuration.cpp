#include "service/configuration/configuration.hpp"

#include <regex>
#include <set>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/filters/json_text.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"
#include "pipeline/support/secrets.hpp"
#include "service/configuration/environment.hpp"
#include "service/configuration/section.hpp"

namespace vidweir {
namespace {

constexpr const char* name_pattern = "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$";

Json reference_to(const std::string& name) {
    return {{"$ref", "#/definitions/" + name}};
}

Parameter optional_choice(std::string name, std::string summary, std::vector<std::string> choices) {
    Parameter parameter = Parameter::choice(std::move(name), std::move(summary), std::move(choices));
    parameter.fallback = nullptr;
    return parameter;
}

/// Inputs and outputs are reached in the same ways.
Section endpoint_section(const char* what, const std::vector<Parameter>& own, std::vector<Section::Part> parts = {}) {
    Section section{
        {Parameter::text("url", what), Parameter::text("format", "FFmpeg's name for it, if the url does not tell"),
         Parameter::text("user", "Taken as it is, without escapes"),
         Parameter::text("password", "Taken as it is, without escapes"),
         Parameter::number("timeout_seconds", "How long the other side may be silent", 5, 0.1, 3600)},
        std::move(parts),
        {"url"}};
    section.values.append_range(own);
    section.parts.push_back({"options",
                             {{"description", "FFmpeg's options"},
                              {"type", "object"},
                              {"additionalProperties", {{"type", {"string", "number", "boolean"}}}}}});
    return section;
}

struct Sections {
    Section input = endpoint_section(
        "An address, a device, a file, or test:",
        {Parameter::boolean("loop", "Whether a file starts again at its end", false),
         Parameter::boolean("skip_unchanged",
                            "Whether a frame that equals the one before is left out, but for one a second", false),
         Parameter::choice("decoder", "Software takes over wherever hardware fails", decoder_choices()),
         optional_choice("matrix", "For a camera whose tags lie", matrix_choices()),
         optional_choice("range", "For a camera whose tags lie", {"limited", "full"})});
    Section output = endpoint_section(
        "An address, or a file whose name may have strftime's % codes",
        {Parameter::text("id", "output, output2 and so on by default"),
         Parameter::text("codec", "FFmpeg's encoder, or copy for the camera's own packets"),
         Parameter::text("pix_fmt", "FFmpeg's pixel format"),
         Parameter::number("fps", "At most so many frames a second", {}, 0.001, 1000),
         Parameter::number("segment_seconds", "A new file this often", {}, 1, 604800),
         Parameter::number("keep_hours", "Older segments are removed", {}, 0.0001, 1e6)},
        {{"bitrate",
          {{"description", R"(Bits a second, such as 2500000, "2500k" or "2.5M")"}, {"type", {"number", "string"}}}},
         {"filters", reference_to("chain")}});
    Section stream{
        {Parameter::integer("priority", "With too little CPU, lower numbers lose frames first", 0, -1000, 1000)},
        {{"input", input.schema()},
         {"filters", reference_to("chain")},
         {"outputs", {{"type", "array"}, {"maxItems", max_outputs}, {"items", output.schema()}}}},
        {"input"}};
    Section control{
        {Parameter::text("socket", "The control socket's path; by default VIDWEIR_SOCKET, or vidweir.sock")}};
    Section top{{Parameter::text("$schema", "For editors"), Parameter::integer("version", "Of this format", 1, 1, 1),
                 Parameter::text("device", "auto, gpu, cpu, an index or part of a name", "auto")},
                {{"control", control.schema()},
                 {"http", http_section().schema()},
                 {"streams",
                  {{"type", "object"},

                   {"propertyNames", {{"pattern", name_pattern}}},
                   {"additionalProperties", stream.schema()}}}}};
};

const Sections& sections() {
    static const Sections all;
    return all;
}

void check_name(const std::string& name, const std::string& path) {
    static const std::regex pattern(name_pattern);
    if (name.size() > 64 || !std::regex_match(name, pattern)) {
        throw UsageError("{}: this name is not allowed; use up to 64 letters, digits, '_', '-' and '.'", path);
    }
}

std::string url_of(const Json& endpoint, const std::string& path) {
    std::string url = endpoint["url"];
    if (url.empty() || url.contains('\0')) {
        throw UsageError("{}.url: give an address or a file", path);
    }
    if (endpoint.contains("user") || endpoint.contains("password")) {
        const auto whole = with_credentials(url, endpoint.value("user", ""), endpoint.value("password", ""));
        if (!whole) {
            throw UsageError("{}.user: this needs an address that has no user in it", path);
        }
        return *whole;
    }
    return url;
}

Options options_of(const Json& endpoint, const std::string& path) {
    const Json given = endpoint.value("options", Json::object());
    if (!given.is_object()) {
        throw UsageError(R"({}.options: give an object, such as {{"preset": "veryfast"}})", path);
    }
    Options options;
    for (const auto& item : given.items()) {
        const Json& value = item.value();
        if (value.is_structured() || value.is_null()) {
            throw UsageError("{}: give text, a number, true or false", member_path(path + ".options", item.key()));
        }
        options[item.key()] = value.is_string()    ? value.get<std::string>()
                              : value.is_boolean() ? std::to_string(value.get<int>())
                                                   : value.dump();
    }
    return options;
}

CameraSettings read_input(const Json& given, const std::string& path) {
    const Json input = sections().input.read(given, path);
    InputSettings settings{.url = url_of(input, path),
                           .format = input.value("format", ""),
                           .options = options_of(input, path),
                           .matrix = matrix_named(input.value("matrix", "")),
                           .range = range_named(input.value("range", "")),
                           .decoder = input["decoder"],
                           .live = true};
    at_place(path + ".format", [&] { check_input_format(settings.format); });
    return {settings, input["loop"], input["timeout_seconds"], input["skip_unchanged"]};
}

/// A limit as well as an aim, since a network takes no more than it takes.
void add_bitrate(const Json& given, const std::string& path, Options& options) {
    const std::string text = given.is_string() ? given.get<std::string>() : given.dump();
    static const std::regex pattern("([0-9]{1,10}(?:\\.[0-9]{1,9})?)([kKM]?)");
    std::smatch parts;
    const bool matches = text.size() < 32 && std::regex_match(text, parts, pattern);
    const double bits = matches ? std::stod(parts[1]) * (parts[2] == "" ? 1 : parts[2] == "M" ? 1e6 : 1e3) : 0;
    if (bits < 1e4 || bits > 2e9) {
        throw UsageError(R"({}: {} is not allowed; give bits a second from "10k" to "2000M")", path, shown(given));
    }
    for (const char* key : {"b", "maxrate", "bufsize"}) {
        options.emplace(key, fmt::format("{:.0f}", bits));
    }
}

std::optional<double> optional_number(const Json& object, const char* key) {
    return object.contains(key) ? std::optional<double>(object[key]) : std::nullopt;
}

LiveOutputSettings read_output(const Json& given, const std::string& path) {
    const Json output = sections().output.read(given, path);
    OutputSettings settings{.url = url_of(output, path),
                            .format = output.value("format", ""),
                            .codec = output.value("codec", ""),
                            .pixel_format = output.value("pix_fmt", ""),
                            .options = options_of(output, path),
                            .live = true};
    for (const char* key : {"pix_fmt", "fps", "bitrate", "filters"}) {
        if (settings.copies() && output.contains(key)) {
            throw UsageError("{}.{}: an output that copies changes nothing; leave out this or the codec", path, key);
        }
    }
    if (output.contains("bitrate")) {
        add_bitrate(output["bitrate"], path + ".bitrate", settings.options);
    }
    if (output.contains("id")) {
        check_name(output["id"], path + ".id");
    }
    if (output.contains("keep_hours") && !output.contains("segment_seconds")) {
        throw UsageError("{}.keep_hours: this removes old segments, so it needs segment_seconds", path);
    }
    const Encoding encoding = at_place(path, [&] { return Encoding(settings); });
    if (output.contains("segment_seconds") && (!local_path(settings.url) || encoding.muxer_is("hls,dash"))) {
        throw UsageError("{}.segment_seconds: this is for recordings to files; leave it out", path);
    }
    return {{output.value("id", ""), settings, optional_number(output, "segment_seconds"),
             optional_number(output, "keep_hours"), output["timeout_seconds"]},
            read_chain(output.value("filters", Json::array()), path + ".filters"),
            optional_number(output, "fps")};
}

void check_copies(const StreamSettings& settings, const std::string& path) {
    const auto copy = std::ranges::find_if(settings.outputs, &LiveOutputSettings::copies);
    const auto mask =
        std::ranges::find(settings.filters, "mask", [](const Filter& filter) { return filter.type->name; });
    if (copy != settings.outputs.end() && mask != settings.filters.end()) {
        throw UsageError(
            "{}: the output {} copies the camera's packets, which would show what the mask {} hides; remove one of the "
            "two",
            path, shown(copy->sink.id), shown(mask->id));
    }
}

StreamSettings read_stream(const Json& given, const std::string& path) {
    const Json stream = sections().stream.read(given, path);
    StreamSettings settings{read_input(stream["input"], path + ".input"),
                            read_chain(stream.value("filters", Json::array()), path + ".filters"),
                            {},
                            stream["priority"]};
    const Json outputs = stream.value("outputs", Json::array());
    if (!outputs.is_array() || outputs.size() > max_outputs) {
        throw UsageError("{}.outputs: give a list of at most {} outputs", path, max_outputs);
    }
    std::set<std::string> ids;
    for (const Json& output : outputs) {
        const std::string place = fmt::format("{}.outputs[{}]", path, settings.outputs.size());
        const std::string& id = settings.outputs.emplace_back(read_output(output, place)).sink.id;
        if (!id.empty() && !ids.insert(id).second) {
            throw UsageError("{}.id: {} is used twice; give each output its own", place, shown(id));
        }
    }
    for (LiveOutputSettings& output : settings.outputs) {
        output.sink.id = output.sink.id.empty() ? unused_name("output", ids) : output.sink.id;
    }
    check_copies(settings, path);
    return settings;
}

Json chain_schema() {
    Json kinds = Json::array();
    for (const FilterType& type : catalogue()) {
        Section section{
            type.parameters,
            {{"type", {{"const", type.name}}}, {"id", {{"type", "string"}}}, {"enabled", {{"type", "boolean"}}}},
            {"type"}};
        for (const Parameter& parameter : type.parameters) {
            if (parameter.is_required()) {
                section.required.push_back(parameter.name);
            }
        }
        kinds.emplace_back(section.schema())["description"] = type.summary;
        if (has_open_parameters(type)) {
            kinds.back()["additionalProperties"] = {{"type", "number"}};
        }
    }
    return {{"type", {"array", "string"}}, {"maxItems", max_chain_length}, {"items", {{"oneOf", std::move(kinds)}}}};
}

}  // namespace

std::string usual_socket() {
    const char* named = std::getenv("VIDWEIR_SOCKET");
    return named != nullptr && *named != '\0' ? named : "vidweir.sock";
}

const StreamSettings& Configuration::stream(const std::string& name) const {
    std::vector<std::string> names;
    for (const auto& [own_name, settings] : streams) {
        if (own_name == name) {
            return settings;
        }
        names.push_back(own_name);
    }
    throw UsageError("stream: there is none called {}; {}", shown(name),
                     names.empty() ? "add one with streams.add" : suggest(name, names));
}

Configuration read_configuration(Json document) {
    const Json top = sections().top.read(expanded(document, ""), "");
    Configuration configuration{
        std::move(document), top["device"],
        sections().control.read(top.value("control", Json::object()), "control").value("socket", usual_socket())};
    if (top.contains("http")) {
        configuration.http = read_http(top["http"]);
    }
    const Json streams = top.value("streams", Json::object());
    if (!streams.is_object() || streams.size() > max_streams) {
        throw UsageError(
            "streams: give an object of at most {} streams, each under its name; more need more processes, with "
            "--shard",
            max_streams);
    }
    for (const auto& item : streams.items()) {
        const std::string path = member_path("streams", item.key());
        check_name(item.key(), path);
        configuration.streams.emplace_back(item.key(), read_stream(item.value(), path));
    }
    return configuration;
}

Json configuration_schema() {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "vidweir configuration"}};
    schema.update(sections().top.schema());
    schema["definitions"] = {{"chain", chain_schema()}};
    return schema;
}

}  // namespace vidweir
