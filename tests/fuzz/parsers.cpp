#include "tests/fuzz/parsers.hpp"

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/filters/json_text.hpp"
#include "pipeline/media/still.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/support/text_file.hpp"
#include "service/configuration/document_file.hpp"
#include "service/control/rpc.hpp"
#include "tests/rig/process.hpp"

namespace vidweir::testing {
namespace {

void insist(bool holds, const char* otherwise) {
    if (!holds) {
        throw std::logic_error(otherwise);
    }
}

/// A refusal must be a UsageError, and say something.
bool passes(const std::function<void()>& action, std::string_view naming = {}) {
    try {
        action();
        return true;
    } catch (const UsageError& refusal) {
        const std::string_view reason = refusal.what();
        insist(!reason.empty() && reason.contains(naming), "a refusal does not name its cause");
        return false;
    }
}

/// A chain may not suit a picture, but one that was accepted must never break the planner.
void plan_with(const Chain& chain, size_t choice) {
    const VideoFormat input =
        untagged_format(pixel_format(std::array{"yuv420p", "rgba", "p010le"}.at(choice % 3)), {67, 41});
    passes([&] { make_plan(input, {chain}, {choice % 2 == 0 ? Schedule::strips : Schedule::grid, 2}); });
}

bool accepts_chain(const std::string& text) {
    Chain chain;
    if (!passes([&] { chain = read_chain(text); })) {
        return false;
    }
    insist(read_chain(to_json(chain)) == chain, "the chain does not read back from its JSON");
    plan_with(chain, text.size());
    return true;
}

std::string saved_as(const std::string& name, const std::string& text) {
    static const Folder folder;
    std::filesystem::remove(folder.path() / name);
    folder.write(name, text);
    return folder.path() / name;
}

bool accepts_file(const char* type, const std::string& text) {
    const std::string path = saved_as(type, text);
    Chain chain;
    if (!passes([&] { chain = read_chain(Json::array({{{"type", type}, {"file", path}}})); }, path + ":")) {
        return false;
    }
    plan_with(chain, text.size());
    return true;
}

bool accepts_configuration(const std::string& text) {
    Configuration read;
    if (!passes([&] { read = read_configuration(load_document(saved_as("config.json", text))); })) {
        return false;
    }
    const Configuration again = read_configuration(parse_json(read.document.dump(2)));
    insist(again.streams == read.streams && again.socket == read.socket,
           "the configuration does not survive being saved");
    return true;
}

/// Only requests about filters are let change anything, since the others could name an address.
Role role_for(const std::string& text) {
    Json request;
    passes([&] { request = parse_json(text); });
    const bool has_name = request.is_object() && request.contains("method") && request["method"].is_string();
    return has_name && request["method"].get<std::string>().starts_with("filters.") ? Role::steerer : Role::watcher;
}

bool accepts_request(const std::string& text) {
    static const Configuration start = read_configuration(parse_json(
        R"({"http": {"listen": "127.0.0.1:0"}, "streams": {"main": {"input": {"url": "/proc/none"}, "filters": "blur,adjust"}}})"));
    // It is never ended, since a driver may be gone before it.
    static Fleet& fleet =
        *new Fleet([] { return std::make_shared<Device>("auto"); }, {[](const auto&...) {}, [](const auto&...) {}});
    static const Governor governor;
    if (!fleet.configuration() || fleet.configuration()->document != start.document) {
        fleet.apply(start);
    }
    Caller caller{role_for(text)};
    const std::string line = RpcMessage(text).answer({fleet, governor, {}}, caller);
    if (line.empty()) {
        return true;
    }
    insist(line.find('\n') == line.size() - 1, "a reply is not one line");
    const Json reply = Json::parse(line);
    for (const Json& own : reply.is_array() ? reply : Json::array({reply})) {
        insist(own.contains("id") && own.contains("result") != own.contains("error"), "a reply is not JSON-RPC");
        if (own.contains("error")) {
            insist(own["error"]["code"] != rpc_failed, own["error"]["message"].get<std::string>().c_str());
            insist(fleet.configuration()->document == start.document, "a refused request changed something");
        }
    }
    return !reply.contains("error");
}

std::string sample_file(const std::string& name) {
    return read_file(VIDWEIR_SOURCE "/config/" + name, 1);
}

std::vector<std::string> sample_chains() {
    std::vector<std::string> chains{
        R"(scale=64:-2:lanczos, text=text='a, b\: c':size=12 ,blur=2:enabled=false:id=soft)",
        R"([{"type": "mask", "polygon": [[1, 1], [30, 4], [9, 20]]}, {"type": "convolve", "kernel": [[1, 2], [3, 4]]}])"};
    for (const FilterType& type : catalogue()) {
        // The examples that name a file are for a folder that has it.
        passes([&] {
            read_chain(type.example);
            chains.push_back(type.example);
        });
    }
    return chains;
}

std::vector<std::string> sample_requests() {
    std::vector<std::string> requests{
        R"([{"jsonrpc":"2.0","id":"a","method":"streams.list"},{"jsonrpc":"2.0","method":"service.get"}])"};
    for (const auto& [method, parameters] :
         {std::pair{"stats", ""},
          {"subscribe", ""},
          {"filters.geometry", ""},
          {"filters.set", R"(,"filters":"scale=64:48,sobel")"},
          {"filters.update", R"(,"id":"blur","params":{"sigma":2,"border":null})"},
          {"filters.add", R"(,"index":1,"filter":{"type":"mask","x":1,"y":2,"width":9,"height":9})"},
          {"filters.move", R"(,"id":"blur","index":1)"},
          {"filters.remove", R"(,"id":"adjust")"}}) {
        requests.push_back(fmt::format(R"({{"jsonrpc":"2.0","id":1,"method":"{}","params":{{"stream":"main"{}}}}})",
                                       method, parameters));
    }
    return requests;
}

}  // namespace

const std::vector<Parser>& parsers() {
    static const std::vector<Parser> all = []() -> std::vector<Parser> {
        read_bitmaps_with(read_still);
        setenv("STREAM_KEY", "key", 1);
        return {
            {"chain", sample_chains(), accepts_chain},
            {"configuration",
             {sample_file("webcam.json"),
              R"({"version": 1, "http": {"listen": "[::1]:80", "token": "a-long-token"}, // Comments are allowed.
"streams": {"door": {"priority": 2, "input": {"url": "rtsp://camera.example/$${A}", "user": "me", "password": "p@ss", "options": {"a": 1}},
"filters": [{"type": "blur"}], "outputs": [{"id": "disk", "url": "%H.mp4", "segment_seconds": 9, "keep_hours": 1, "bitrate": "2.5M", "fps": 5}]}}})"},
             accepts_configuration},
            {"request", sample_requests(), accepts_request},
            {"cube",
             {"TITLE \"t\"\r\n# A note\r\nLUT_1D_SIZE 2\r\nDOMAIN_MIN 0 0 0\r\nDOMAIN_MAX 1 1 2\r\n0 0 0\r\n1 1 "
              "1e0\r\n",
              "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 1\nLUT_IN_VIDEO_RANGE\n0 0 0\n1 1 1\n0 0 0\n1 0 0\n0 "
              "1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"},
             [](const std::string& text) { return accepts_file("lut", text); }},
            {"custom",
             {sample_file("filters/vignette.cl"), sample_file("filters/false-colour.cl")},
             [](const std::string& text) { return accepts_file("custom", text); }},
        };
    }();
    return all;
}

std::vector<std::string> parser_words() {
    std::vector<std::string> words{"0",
                                   "-1",
                                   "0.5",
                                   "1e-300",
                                   "1e308",
                                   "16384",
                                   "2147483648",
                                   "-9223372036854775809",
                                   "nan",
                                   "inf",
                                   "null",
                                   "true",
                                   "[]",
                                   "{}",
                                   "\"",
                                   "'",
                                   "\\",
                                   ",",
                                   ":",
                                   "=",
                                   "\n",
                                   "\r",
                                   "${",
                                   "%",
                                   "//",
                                   "\xff",
                                   "\xEF\xBB\xBF",
                                   "\\u0000",
                                   std::string(1, '\0'),
                                   "INLINE Lanes f(",
                                   "// parameter ",
                                   "LUT_3D_SIZE "};
    for (const FilterType& type : catalogue()) {
        words.push_back("," + type.name + "=");
        for (const Parameter& parameter : type.parameters) {
            words.push_back(":" + parameter.name + "=");
            words.append_range(parameter.choices);
        }
    }
    return words;
}

}  // namespace vidweir::testing
