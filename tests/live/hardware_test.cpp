#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/rig/clips.hpp"
#include "tests/rig/service.hpp"

namespace vidweir::testing {
namespace {

TEST_CASE("hardware decodes to the very frames that software does, or says that software took over") {
    const Folder folder;
    make_clip(folder, "h264.mp4", "-s 1280x720 -c:v libx264 -preset veryfast");
    make_clip(folder, "full.mp4", "-s 642x362 -c:v libx264 -preset veryfast -pix_fmt yuvj420p");
    make_clip(folder, "deep.mp4",
              "-s 640x360 -c:v libx265 -preset ultrafast -x265-params log-level=none -pix_fmt yuv420p10le");
    make_clip(folder, "unsuited.mkv", "-c:v ffv1");
    for (const std::string file : {"h264.mp4", "full.mp4", "deep.mp4", "unsuited.mkv"}) {
        const auto decoded_by = [&](const std::string& decoder) {
            return run(folder, fmt::format("vidweir -q convert {} - --format yuv4mpegpipe --decoder {} | md5sum", file,
                                           decoder));
        };
        const Outcome software = decoded_by("software");
        for (const std::string decoder : {"nvdec", "vaapi"}) {
            const Outcome hardware = decoded_by(decoder);
            INFO(file, " with ", decoder, ": ", hardware.errors);
            CHECK((hardware.status == 0 && hardware.output == software.output));
            CHECK((hardware.errors.empty() ? file != "unsuited.mkv"
                                           : has(hardware.errors, "decoding in software, not with " + decoder)));
            if (!hardware.errors.empty() && file == "h264.mp4") {
                MESSAGE("only the fall-back ran: ", hardware.errors);
            }
        }
    }
    Service service(
        folder,
        R"({"streams": {"main": {"input": {"url": "h264.mp4", "decoder": "nvdec"}, "outputs": [{"url": "out.nut", "codec": "rawvideo"}]}}})");
    service.await_state("ended");
    const std::string decoder = service.stats()["decoder"];
    CHECK(has(service.stop().errors, "decoding in software") == (decoder == "software"));
    CHECK(probe(folder, "out.nut", "pix_fmt") == "yuv420p");
}

TEST_CASE("a hardware encoder gives its standard, through software if need be") {
    const Folder folder;
    make_clip(folder, "in.mkv", "-s 320x240");
    for (const std::string codec :
         {"h264_nvenc --codec-option preset=p1", "hevc_nvenc", "h264_vaapi", "hevc_vaapi --codec-option b=1M"}) {
        const Outcome outcome = run(folder, "vidweir -q convert in.mkv out.mp4 --overwrite --codec " + codec);
        INFO(codec, ": ", outcome.errors);
        REQUIRE(outcome.status == 0);
        CHECK((outcome.errors.empty() || has(outcome.errors, "encoding with libx26")));
        CHECK(probe(folder, "out.mp4", "codec_name,pix_fmt,nb_read_frames") == codec.substr(0, 4) + ",yuv420p,10");
        if (!outcome.errors.empty()) {
            MESSAGE("only the fall-back ran: ", outcome.errors);
        }
    }
}

}  // namespace
}  // namespace vidweir::testing
