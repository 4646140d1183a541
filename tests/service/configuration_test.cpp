#include "service/configuration/configuration.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "service/configuration/document_file.hpp"
#include "service/configuration/environment.hpp"
#include "tests/rig/process.hpp"

namespace vidweir::testing {
namespace {

std::string mistake_in(const std::string& text) {
    try {
        read_configuration(parse_json(text));
    } catch (const UsageError& mistake) {
        return mistake.what();
    }
    return "accepted";
}

TEST_CASE("a mistake in a configuration is named by its path") {
    const std::vector<std::pair<std::string, std::string>> in_stream{
        {R"("filters": ["x"])", "streams.door.filters[0]: "},
        {R"("filters": [{"type": "invert"}, {"type": "blur", "sigma": -1}])",
         "streams.door.filters[1].sigma: -1 is not allowed"},
        {R"("ouputs": [])", "streams.door.ouputs: unknown key; did you mean 'outputs'?"},
        {R"("priority": "high")", "streams.door.priority: 'high' is not allowed"},
        {R"("outputs": [{}])", "streams.door.outputs[0].url: this is missing"},
        {R"("outputs": [{"url": "a.mp4", "codec": "x264"}])", "streams.door.outputs[0]: unknown video encoder"},
        {R"("outputs": [{"url": "a.mp4", "options": {"prest": "fast"}}])",
         "streams.door.outputs[0]: the option 'prest'"},
        {R"("outputs": [{"url": "a.mp4", "bitrate": "fast"}])", "streams.door.outputs[0].bitrate: "},
        {R"("outputs": [{"url": "a.mp4", "keep_hours": 1}])", "streams.door.outputs[0].keep_hours: "},
        {R"("outputs": [{"url": "rtsp://relay.example/a", "segment_seconds": 9}])",
         "streams.door.outputs[0].segment_seconds: "},
        {R"("outputs": [{"url": "a.mp4", "id": "a"}, {"url": "b.mp4", "id": "a"}])", "streams.door.outputs[1].id: "},
        {R"("outputs": [{"url": "a.mp4", "password": 123456}])", "streams.door.outputs[0].password: give text"},
        {R"("outputs": [{"url": "${VIDWEIR_UNSET}"}])",
         "streams.door.outputs[0].url: the environment variable VIDWEIR_UNSET"},
    };
    for (const auto& row : in_stream) {
        const std::string message =
            mistake_in(R"({"streams": {"door": {"input": {"url": "test:"}, )" + row.first + "}}}");
        CHECK_MESSAGE(message.starts_with(row.second), message);
    }
    CHECK(mistake_in(R"({"streams": {"../x": {}}})").starts_with("streams.../x: this name is not allowed"));
    CHECK(mistake_in(R"({"version": 2})").starts_with("version: 2 is not allowed"));
    CHECK(mistake_in("[]").starts_with("the top level: give an object"));
    CHECK(mistake_in("{\n\"a\": 1,\n}").contains("line 3"));
}

TEST_CASE("variables are read from the environment, and passwords need no escapes") {
    setenv("VIDWEIR_TEST_PASSWORD", "a#b@c/d?e%", 1);
    const Configuration configuration = read_configuration(parse_json(
        R"({"streams": {"a": {"input": {"url": "rtsp://cam.example/$${x}", "user": "me", "password": "${VIDWEIR_TEST_PASSWORD}"}}}})"));
    CHECK(configuration.stream("a").camera.input.url == "rtsp://me:a%23b%40c%2Fd%3Fe%25@cam.example/${x}");
    CHECK(without_secrets(configuration.document)["streams"]["a"]["input"]["password"] == "${VIDWEIR_TEST_PASSWORD}");
    CHECK(without_secrets(Json{{"password", "x"}, {"note", "it is a#b@c/d?e%"}}).dump() ==
          R"({"password":"***","note":"it is ***"})");
}

TEST_CASE("a stream that is named like its key keeps its name in replies") {
    expanded("rtmp://relay.example/live/front-door");
    CHECK(without_secrets(Json{{"name", "front-door"}, {"error", "no front-door"}}).dump() ==
          R"({"name":"front-door","error":"no ***"})");
}

TEST_CASE("files saved on Windows read like any other") {
    const Folder folder;
    folder.write("plain", "// é\n{\"device\": \"é\"}\n");
    output_of(
        folder,
        R"(sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' plain > marked; iconv -f UTF-8 -t UTF-16LE marked > little; iconv -f UTF-8 -t UTF-16BE marked > big)");
    for (const char* name : {"plain", "marked", "little", "big"}) {
        CHECK(load_document(folder.path() / name) == Json{{"device", "é"}});
    }
}

TEST_CASE("the examples are valid, also by the schema, which is up to date") {
    const std::filesystem::path examples = VIDWEIR_SOURCE "/config";
    const Folder folder;
    CHECK_MESSAGE((load_document(examples / "schema.json") == configuration_schema()),
                  "run: build/vidweir schema > config/schema.json");
    const auto by_schema = [&](const Json& document) {
        folder.write("plain.json", document.dump());
        return run(folder,
                   fmt::format("/usr/bin/python3 -m jsonschema -i plain.json '{}/schema.json'", examples.string()))
            .status;
    };
    for (const auto& entry : std::filesystem::directory_iterator(examples)) {
        if (entry.is_regular_file() && entry.path().filename() != "schema.json") {
            INFO(entry.path().string());
            CHECK(run(folder, fmt::format("DISPLAY=:0 DEMO_INPUT=test: DOOR_PASSWORD=x STREAM_KEY=x vidweir check '{}'",
                                          entry.path().string()))
                      .status == 0);
            CHECK(by_schema(load_document(entry)) == 0);
        }
    }
    CHECK(by_schema(parse_json(
              R"({"streams": {"a": {"input": {"url": "test:"}, "filters": [{"type": "blur", "sigma": -1}]}}})")) != 0);
    CHECK(run(folder, "vidweir check plain.json").status == 2);
}

}  // namespace
}  // namespace vidweir::testing
