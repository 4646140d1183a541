#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/rig/web.hpp"

namespace vidweir::testing {
namespace {

using nlohmann::json;

constexpr const char* configuration =
    R"({"http": {"listen": "127.0.0.1:0", "token": "steer-token", "view_token": "view-token"},
  "streams": {"main": {"input": {"url": "color=0x404040:s=320x240:r=30", "format": "lavfi"},
                       "filters": [{"type": "adjust"}, {"type": "flip", "id": "<b>flip"}]}}})";

/// The red of the middle of what the page's video shows.
constexpr const char* red_on_screen = R"((() => {
  const pen = new OffscreenCanvas(3, 3).getContext("2d");
  pen.drawImage($("video"), 0, 0, 3, 3);
  return pen.getImageData(1, 1, 1, 1).data[0];
})())";

std::string ids_of(Service& service) {
    std::string ids;
    for (const json& filter : service.control().call("filters.get", {{"stream", "main"}})) {
        ids += filter["id"].get<std::string>() + " ";
    }
    return ids;
}

TEST_CASE("in a browser the video plays, a slider changes its pixels, and a bad value shows its error") {
    const Folder folder;
    Service service(folder, configuration);
    Browser browser;
    browser.open(service.url());
    browser.type("[name=token]", std::string("wrong") + Browser::enter);
    browser.await("$('dialog .error').textContent.includes('not known')");
    browser.type("[name=token]", Browser::select_all + std::string("steer-token") + Browser::enter);
    browser.await("$('.tile img')?.naturalWidth == 320 && $('.tile .state').textContent == 'running'");
    browser.type(".tile", Browser::enter);
    browser.await("$('video')?.currentTime > 1 && $('video').getVideoPlaybackQuality().totalVideoFrames > 20");
    CHECK(std::abs(browser.value_of(red_on_screen).get<int>() - 0x40) <= 4);
    CHECK(browser.value_of("[...document.querySelectorAll('h3')].map((it) => it.firstChild.data)") ==
          json{"adjust", "<b>flip"});

    browser.drag("[type=range][aria-label=brightness]", {0.5, 0.5}, {0.75, 0.5});
    browser.await(fmt::format("Math.abs({} - 195) < 15", red_on_screen));
    browser.click("[aria-label='Use adjust']");
    browser.await(fmt::format("{} < 70", red_on_screen));

    browser.type("[name=gamma]", Browser::select_all + std::string("99") + Browser::enter);
    browser.await("$('[name=gamma] + .error').textContent.includes('from 0.1 to 10')");
    CHECK(service.control().call("filters.get", {{"stream", "main"}})[0]["gamma"] == 1);
    browser.type("[name=gamma]", Browser::select_all + std::string("2") + Browser::enter);
    browser.await("$('[name=gamma] + .error').textContent == ''");

    // A scale needs a size before it can be added.
    browser.type(".adder select", "scale");
    browser.click(".adder button");
    browser.await("$('.draft .error')?.textContent.includes('needs a width')");
    browser.type(".draft [name=width]", Browser::select_all + std::string("640") + Browser::enter);
    browser.await("$('video').videoWidth == 640 && !$('.draft')");
    browser.type(".adder select", "crop");
    browser.click(".adder button");
    for (const char* order : {"adjust <b>flip crop scale ", "adjust crop <b>flip scale "}) {
        browser.type("[aria-label='Move crop up']", Browser::enter);
        wait_until([&] { return ids_of(service) == order; });
        browser.await(fmt::format(
            "[...document.querySelectorAll('.filter')].map((it) => it.dataset.id + ' ').join('') == '{}'", order));
    }

    // What is drawn at the left of the mirrored, doubled picture is at the right of the camera's.
    browser.click("[aria-label='Draw crop on the picture']");
    browser.drag(".regions", {0.125, 0.25}, {0.5, 0.75});
    const auto crop = [&] { return service.control().call("filters.get", {{"stream", "main"}})[1]; };
    wait_until([&] { return crop().contains("width"); });
    for (const auto& [name, expected] : {std::pair{"x", 160}, {"y", 60}, {"width", 120}, {"height", 120}}) {
        CHECK(std::abs(crop()[name].get<int>() - expected) <= 1);
    }
    browser.click("[aria-label='Remove scale']");
    wait_until([&] { return ids_of(service) == "adjust crop <b>flip "; });

    // A new mask covers all, until its region is drawn. What a measuring filter finds shows beside the picture.
    browser.click("[aria-label='Use adjust']");
    for (const std::string type : {"mask", "spot"}) {
        browser.type(".adder select", type);
        browser.click(".adder button");
        browser.await(fmt::format("$('[data-id={}]:not(.draft)')", type));
    }
    browser.await(fmt::format("{} < 10 && $('.results').textContent.includes('foundfalse')", red_on_screen));
    browser.click("[aria-label='Draw mask on the picture']");
    browser.drag(".regions", {0.1, 0.1}, {0.3, 0.3});
    browser.await(fmt::format("{} > 150 && $('.results').textContent.includes('foundtrue')", red_on_screen));

    browser.click("#add-camera");
    browser.type("dialog [name=name]", "door");
    browser.type("dialog [name=url]", std::string("clip.mp4") + Browser::enter);
    browser.await("$('[name=url] + .error').textContent.includes('rtsp://')");
    browser.type("dialog [name=url]",
                 fmt::format("{}rtsp://127.0.0.1:{}/<i>{}", Browser::select_all, free_port(), Browser::enter));
    browser.await("$('.watch .error')?.textContent.includes('/<i>')");
    browser.click("#save");
    browser.await("$('#notice').textContent.startsWith('Saved')");
    CHECK(json::parse(folder.read("config.json"))["streams"].contains("door"));

    for (const char* file : {"stream.mp4", "stream.mjpg"}) {
        browser.open(service.url(fmt::format("streams/main/{}?token=view-token", file)));
        browser.await(file == std::string("stream.mp4") ? "$('video')?.src == '' && $('video').currentTime > 0.5"
                                                        : "$('body > img')?.naturalWidth > 100");
    }
}

}  // namespace
}  // namespace vidweir::testing
