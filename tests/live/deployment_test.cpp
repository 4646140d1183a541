#include <doctest/doctest.h>
#include <fmt/format.h>

#include <csignal>
#include <list>

#include <set>
#include "tests/rig/clips.hpp"
#include "tests/rig/peers.hpp"
#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

TEST_CASE("three shards run each stream once, and one that is killed resumes its own") {
    if (!has_mediamtx()) {
        MESSAGE("SKIPPED: mediamtx is not installed");
        return;
    }
    const Relay relay;
    json configuration;
    std::multiset<std::string> names;
    for (int number = 0; number < 9; ++number) {
        const std::string name = *names.insert(fmt::format("camera{}", number));
        configuration["streams"][name] = {{"input", {{"url", "test:64x48"}}},
                                          {"outputs", {{{"url", relay.rtsp(name)}}}}};
    }
    const std::array<Folder, 3> folders;
    std::array<std::optional<Service>, 3> shards;
    const auto start = [&](int index) {
        shards.at(index).emplace(folders.at(index), configuration.dump(), "true", fmt::format("--shard {}/3", index));
        std::multiset<std::string> own;
        for (const json& stream : shards.at(index)->control().call("streams.list")) {
            own.insert(stream["name"].get<std::string>());
        }
        return own;
    };
    const std::multiset<std::string> first = start(0);
    std::multiset<std::string> all = first;
    all.merge(start(1));
    all.merge(start(2));
    CHECK(all == names);
    REQUIRE(!first.empty());
    for (const std::string& name : names) {
        relay.await_publication(name);
    }

    shards[0]->process().signal(SIGKILL);
    shards[0]->process().wait();
    CHECK(start(0) == first);
    for (const std::string& name : first) {
        relay.await_publication(name, 2);
    }
    for (const std::string& name : names) {
        CHECK(relay.publications(name) == 1 + first.count(name));
    }
    output_of(folders[0],
              "ffmpeg -v error -rtsp_transport tcp -i " + relay.rtsp(*first.begin()) + " -frames:v 3 -f null -");

    Control& other = shards[1]->control();
    const json foreign{{"name", *first.begin()}, {"input", {{"url", "test:"}}}};
    CHECK(has(other.ask("streams.add", foreign).dump(), "belongs to shard 0"));
    CHECK(has(other.ask("config.save").dump(), "other shards"));
    CHECK(other.call("config.reload")["changed"].empty());
}

TEST_CASE("the image's entry point and Compose's MediaMTX give RTSP and WebRTC viewers the filtered picture") {
    if (!has_mediamtx()) {
        MESSAGE("SKIPPED: mediamtx is not installed");
        return;
    }
    const Folder folder;
    const int rtsp = free_port();
    const int web = free_port();
    const Process relay(folder, fmt::format("MTX_RTSPADDRESS=127.0.0.1:{} MTX_WEBRTCADDRESS=127.0.0.1:{} "
                                            "MTX_WEBRTCLOCALUDPADDRESS=127.0.0.1:{} MTX_WEBRTCIPSFROMINTERFACES=no "
                                            "exec mediamtx '" VIDWEIR_SOURCE "/docker/mediamtx.yml' >&2",
                                            rtsp, web, free_port()));
    const std::string stream = fmt::format("rtsp://127.0.0.1:{}/main", rtsp);
    const Process service(folder,
                          "XDG_CACHE_HOME=$PWD VIDWEIR_INPUT= VIDWEIR_USER= VIDWEIR_PASSWORD= VIDWEIR_TOKEN= "
                          "VIDWEIR_FILTERS=scale=320:180 VIDWEIR_LISTEN=127.0.0.1:0 VIDWEIR_OUTPUT_RELAY=" +
                              stream + " exec '" VIDWEIR_SOURCE "/docker/entrypoint'");
    wait_until(
        [&] { return has(service.errors_so_far(), "main: running") && has(relay.errors_so_far(), "is publishing"); });
    CHECK(has(service.errors_so_far(), "the token is "));
    wait_until([&] {
        return run(folder,
                   "ffprobe -v error -rtsp_transport tcp -analyzeduration 1 -show_entries stream=width -of csv=p=0 " +
                       stream)
            .output.starts_with("320");
    });

    const std::string page = fmt::format("http://127.0.0.1:{}/main/", web);
    Browser browser;
    browser.open(page);
    browser.await("$('video')?.videoWidth == 320 && $('video').getVideoPlaybackQuality().totalVideoFrames > 10");
    CHECK(!has(fetch(page + "whep", "-i -X OPTIONS -H 'Origin: http://other.example'").body,
               "Access-Control-Allow-Origin"));
}

}  // namespace
}  // namespace vidweir::testing
