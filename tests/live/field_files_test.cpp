// Files that trip video tools, each through both `convert` and `serve`.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <regex>

#include "tests/rig/clips.hpp"
#include "tests/rig/service.hpp"

namespace vidweir::testing {
namespace {

/// The shell functions that make the files. `clip SIZE RATE SECONDS` takes more of ffmpeg's arguments.
constexpr const char* makers = R"shell(set -e
ff() { ffmpeg -v error -y "$@"; }
clip() { ff -f lavfi -i "testsrc2=s=$1:r=$2:d=$3" "${@:4}"; }
h264='-c:v libx264 -preset ultrafast -g 10'
hevc='-c:v libx265 -preset ultrafast -x265-params keyint=10:bframes=0:scenecut=0:open-gop=0:repeat-headers=1:log-level=none'
plain() { clip 160x120 10 1 "${@:1:$#-1}" $h264 "${@: -1}"; }
green() { ff -f lavfi -i color=0x00FF00:s=$1:r=1:d=1,format=rgb24 -vf scale=out_color_matrix=$2,format=$3 -c:v ffv1 "${@:4}"; }
)shell";

using Look = std::function<void(const Folder& folder, const std::string& file)>;

struct FieldCase {
    /// Also the stream's name.
    std::string file;
    /// Shell text that writes `$it`.
    std::string making;
    int frames = 10;
    double seconds = 1;
    std::string picture = "160,120,1:1";
    Look look{};
    /// Frames that a stream holds back, though a job keeps them.
    int doubtful = 0;
};

/// The first frame, as its tags have it shown.
std::vector<uint8_t> shown_colours(const Folder& folder, const std::string& file) {
    const std::string bytes =
        run(folder, "ffmpeg -v error -i " + file +
                        " -frames:v 1 -vf scale=flags=accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo -")
            .output;
    REQUIRE(!bytes.empty());
    return {bytes.begin(), bytes.end()};
}

void look_for_ramp(const Folder& folder, const std::string& file) {
    const std::vector<uint8_t> colours = shown_colours(folder, file);
    int worst = 0;
    for (int at = 0; at < 3 * 256; ++at) {
        worst = std::max(worst, std::abs(colours.at(at) - at / 3));
    }
    CHECK(worst <= 2);
}

Look all_of_colour(std::array<int, 3> colour) {
    return [colour](const Folder& folder, const std::string& file) {
        const std::vector<uint8_t> colours = shown_colours(folder, file);
        int worst = 0;
        for (size_t at = 0; at < colours.size(); ++at) {
            worst = std::max(worst, std::abs(colours[at] - colour.at(at % 3)));
        }
        CHECK(worst <= 2);
    };
}

Look with_sound(const std::string& codec, double seconds = 1) {
    return [=](const Folder& folder, const std::string& file) {
        CHECK(probe(folder, file, "codec_name", "a") == codec);
        const Outcome played = run(folder, "ffmpeg -v error -i " + file + " -vn -ac 1 -ar 1000 -f u8 -");
        CHECK(played.errors == "");
        CHECK(std::abs(static_cast<double>(played.output.size()) / 1000 - seconds) < 0.3);
        if (file.ends_with(".mp4")) {
            CHECK(std::abs(std::stod(probe(folder, file, "duration", "a")) - seconds) < 0.3);
        }
    };
}

Look tagged(const std::string& tags) {
    return [=](const Folder& folder, const std::string& file) {
        CHECK(probe(folder, file, "pix_fmt,color_space,color_transfer,color_primaries") == tags);
    };
}

/// The source has a bar that moves between its fields. If they are left woven, neighbouring rows differ all along it.
void look_for_combs(const Folder& folder, const std::string& file) {
    const std::string rows = run(folder, "ffmpeg -v error -i " + file +
                                             " -vf 'reverse,crop=iw:2:0:64' -frames:v 1 -pix_fmt gray -f rawvideo -")
                                 .output;
    REQUIRE(rows.size() == 320);
    CHECK(std::ranges::equal(rows.substr(0, 160), rows.substr(160),
                             [](uint8_t a, uint8_t b) { return std::abs(a - b) < 60; }));
}

void check_result(const Folder& folder, const FieldCase& field, const std::string& file, int frames) {
    INFO(file);
    CHECK(probe(folder, file, "width,height,sample_aspect_ratio,nb_read_frames") ==
          fmt::format("{},{}", field.picture, frames));
    if (frames + field.doubtful >= field.frames) {
        CHECK(std::stod(probe(folder, file, "duration")) == doctest::Approx(field.seconds).epsilon(0.06));
    }
    if (field.look) {
        field.look(folder, file);
    }
}

void check_field_cases(const std::vector<FieldCase>& cases) {
    const Folder folder;
    nlohmann::json streams;
    for (const FieldCase& field : cases) {
        output_of(folder, fmt::format("{0}it={1}; {2}; vidweir convert {1} converted-{1}.mp4 --codec-option qp=0",
                                      makers, field.file, field.making));
        check_result(folder, field, "converted-" + field.file + ".mp4", field.frames);
        streams[field.file] = {{"input", {{"url", field.file}}},
                               {"outputs", {{{"url", "served-" + field.file + ".mp4"}, {"options", {{"qp", 0}}}}}}};
    }
    Service service(folder, nlohmann::json{{"streams", streams}}.dump());
    for (const FieldCase& field : cases) {
        INFO(field.file);
        service.await_state("ended", field.file);
        wait_until([&] {
            return service.stats(field.file)["outputs"][0]["state"] == "waiting" &&
                   service.stats(field.file)["outputs"][0]["frames_written"] > 0;
        });
        const nlohmann::json stats = service.stats(field.file);
        CHECK(stats["frames_in"] == field.frames - field.doubtful);
        CHECK(stats["frames_in"] == stats["frames_out"].get<int>() + stats["frames_dropped"].get<int>());
        check_result(folder, field, "served-" + field.file + ".mp4", stats["frames_out"]);
    }
    CHECK(service.stop().status == 0);
}

TEST_CASE("colours, depths and shapes from the field come out right") {
    const std::string ramp = "ff -f lavfi -i 'nullsrc=s=256x16:r=10:d=1,format=gray,geq=lum=X' ";
    const std::string moving_bar =
        "ff -f lavfi -i 'nullsrc=s=160x128:r=50:d=0.4,format=yuv420p,geq=if(lt(abs(X-8*N)\\,20)\\,235\\,16):128:128' "
        "-flags +ildct+ilme ";
    const Look green = all_of_colour({0, 255, 0});
    check_field_cases({
        {"ramp.avi", ramp + "-pix_fmt yuvj422p -c:v mjpeg -q:v 1 $it", 10, 1, "256,16,1:1", look_for_ramp},
        {"ramp.mkv", ramp + "-vf scale=out_range=full,format=yuv420p -color_range pc -c:v ffv1 $it", 10, 1,
         "256,16,1:1", look_for_ramp},
        {"grey.mkv", ramp + "-c:v ffv1 $it", 10, 1, "256,16,1:1", look_for_ramp},
        {"large-601.mkv", "green 1280x720 bt601 yuv420p -colorspace smpte170m $it", 1, 1, "1280,720,1:1", green},
        {"small-709.mkv", "green 160x120 bt709 yuv420p -colorspace bt709 $it", 1, 1, "160,120,1:1", green},
        {"untagged.mkv", "green 1280x720 bt709 yuv420p $it", 1, 1, "1280,720,1:1", green},
        {"twelve-bits.mkv", "green 160x120 bt2020 yuv444p12le -colorspace bt2020nc $it", 1, 1, "160,120,1:1", green},
        {"odd.mkv",
         "ff -f lavfi -i color=0xC04080:s=162x122:r=10:d=1,format=yuv420p,crop=161:121:exact=1 -sws_flags "
         "accurate_rnd -c:v ffv1 $it",
         10, 1, "162,122,1:1", all_of_colour({0xC0, 0x40, 0x80})},
        {"hlg.mp4",
         "plain -pix_fmt yuv420p10le -color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc $it", 10, 1,
         "160,120,1:1", tagged("yuv420p10le,bt2020nc,arib-std-b67,bt2020")},
        {"pq.webm",
         "clip 160x120 10 1 -deadline realtime -pix_fmt yuv420p10le -color_primaries bt2020 -color_trc smpte2084 "
         "-colorspace bt2020nc $it",
         10, 1, "160,120,1:1", tagged("yuv420p10le,bt2020nc,smpte2084,bt2020")},
        {"rotated.mp4", "plain a.ts; ff -i a.ts -c copy -metadata:s:v rotate=90 $it", 10, 1, "120,160,1:1",
         [](const Folder& folder, const std::string& file) {
             CHECK(!has(run(folder, "ffprobe " + file).errors, "rotation"));
         }},
        {"cropped.mp4", "plain -bsf:v h264_metadata=crop_left=2:crop_top=2 $it", 10, 1, "158,118,1:1"},
        {"wide-pixels.vob", "clip 720x480 30000/1001 0.4 -target ntsc-dvd -aspect 16:9 $it", 12, 0.4, "720,480,32:27"},
        {"top-first.ts", moving_bar + "-vf interlace=lowpass=off -c:v mpeg2video -q:v 1 $it", 10, 0.4, "160,128,1:1",
         look_for_combs},
        {"bottom-first.ts", moving_bar + "-vf interlace=bff:off $h264 -top 0 $it", 10, 0.4, "160,128,1:1",
         look_for_combs},
        {"palette.gif", "clip 160x120 10 1 $it"},
    });
}

TEST_CASE("clocks, sounds and damage from the field come out right") {
    const std::string sine = "plain -f lavfi -i sine=d=1:r=";
    check_field_cases({
        {"resize.ts",
         "plain a.ts; clip 320x180 10 1 $h264 -pix_fmt yuv422p -output_ts_offset 1 b.ts; cat a.ts b.ts >$it", 20, 2},
        {"jump.ts", "plain a.ts; plain -output_ts_offset 9800 b.ts; cat a.ts b.ts a.ts >$it", 30, 3},
        {"wrap.ts", "clip 160x120 10 3 $h264 -output_ts_offset 95441 $it", 30, 3},
        {"mid-gop.ts", "clip 160x120 10 8 $h264 -g 70 -bsf:v 'noise=drop=eq(n\\,0)' $it"},
        {"bare.h264", "plain $it"},
        {"reordered.avi", "plain -x264-params bframes=2 $it"},
        {"film.mov", "clip 160x120 24000/1001 1 $h264 -bf 2 $it", 24, 1},
        {"lapse.mp4", "clip 160x120 1/2 4 $h264 $it", 2, 4},
        {"cover.mkv", "clip 640x480 1 1 a.jpg; plain -attach a.jpg -metadata:s:t mimetype=image/jpeg $it"},
        {"g711.mkv", sine + "8000 -c:a pcm_alaw $it", 10, 1, "160,120,1:1", with_sound("aac")},
        {"speex.flv", sine + "16000 -c:a libspeex $it", 10, 1, "160,120,1:1", with_sound("aac")},
        {"studio.mov", sine + "192000 -af 'pan=16c|c0=c0' -c:a pcm_s24be $it", 10, 1, "160,120,1:1", with_sound("aac")},
        {"surround.ts", sine + "48000 -ac 6 -c:a ac3 $it", 10, 1, "160,120,1:1", with_sound("ac3")},
        {"new-sound.ts",
         "clip 160x120 10 8 -f lavfi -i sine=d=8:r=16000 $h264 -c:a aac a.ts; " + sine +
             "48000 -ac 2 -c:a aac b.ts; cat a.ts b.ts >$it",
         90, 9, "160,120,1:1", with_sound("aac", 9)},
        {"bad-first.avi", R"(clip 160x120 10 1 -c:v mjpeg -bsf:v 'noise=amount=if(eq(n\,0)\,200\,0)' $it)", 9, 0.9},
        {"lost-keyframe.ts", "clip 160x120 10 3 $hevc -bsf:v 'noise=drop=eq(n\\,10)' $it", 29, 3, "160,120,1:1", {}, 9},
        {"lost-frame.ts", "clip 160x120 10 3 $h264 -bsf:v 'noise=drop=eq(n\\,14)' $it", 29, 3, "160,120,1:1", {}, 5},
    });
}

TEST_CASE("transport streams with other tracks can be joined") {
    const auto joined = [](const std::string& middle, const std::string& both = "") {
        return fmt::format(
            "sound='-f lavfi -i sine=d=1 -c:a aac {1}'; plain $sound a.ts; clip 160x120 10 1 $sound {0} b.ts; "
            "cat a.ts b.ts a.ts >$it",
            middle, both);
    };
    const Look sound = with_sound("aac", 3);
    const Look sound_at_both_ends = [](const Folder& folder, const std::string& file) {
        CHECK(std::stod(probe(folder, file, "duration", "a")) == doctest::Approx(3).epsilon(0.06));
    };
    const std::string picture = "160,120,1:1";
    check_field_cases({
        {"codec.ts", joined("$hevc"), 30, 3, picture, sound},
        {"codec.m2ts", joined("-c:v mpeg2video -an", "-mpegts_m2ts_mode 1 -an"), 30, 3},
        {"identifiers.ts", joined("$h264 -mpegts_start_pid 0x200"), 30, 3, picture, sound},
        {"order.ts", joined("$h264 -map 1 -map 0"), 30, 3, picture, sound},
        {"programme.ts", joined("$h264 -mpegts_start_pid 0x200 -mpegts_pmt_start_pid 0x1100 -mpegts_service_id 7"), 30,
         3, picture, sound},
        {"silent-middle.ts", joined("$hevc -an"), 30, 3, picture, sound_at_both_ends},
    });
}

TEST_CASE("of several programmes, the largest picture comes through with its own sound") {
    const std::string two =
        "plain -f lavfi -i sine=d=1 -map 0 -map 1 -map 0 -map 1 -s:v:0 80x60 -c:a:0 ac3 -c:a:1 aac ";
    check_field_cases({
        {"two.ts", two + "-program st=0:st=1 -program st=2:st=3 $it", 10, 1, "160,120,1:1", with_sound("aac")},
        {"then-one.ts",
         two +
             "-program st=0:st=1 -program st=2:st=3 a.ts; plain -f lavfi -i sine=d=1 -c:a aac b.ts; cat a.ts b.ts >$it",
         20, 2, "160,120,1:1", with_sound("aac", 2)},
        {"variants.m3u8", two + "-var_stream_map 'v:0,a:0 v:1,a:1' -master_pl_name $it ./variant%v.m3u8", 10, 1,
         "160,120,1:1", with_sound("aac")},
    });
}

TEST_CASE("a change of sound that an output cannot follow fails the job, and says where") {
    const Folder folder;
    output_of(folder,
              std::string(makers) +
                  "for c in aac mp2; do plain -f lavfi -i sine=d=1 -c:a $c $c.ts; done; cat aac.ts mp2.ts >in.ts");
    const Outcome refused = run(folder, "cat in.ts | vidweir convert - out.mkv");
    CHECK(refused.status == 1);
    CHECK(has(refused.errors, "after 10 frames: audio track 1 changes from aac to mp2"));
    CHECK(!std::filesystem::exists(folder.path() / "out.mkv"));

    std::smatch option;
    REQUIRE(std::regex_search(refused.errors, option, std::regex("skip_initial_bytes=[0-9]+")));
    output_of(folder, "vidweir convert in.ts rest.mkv --input-option " + option.str());
    CHECK(probe(folder, "rest.mkv", "nb_read_frames") == "10");
    with_sound("mp2")(folder, "rest.mkv");

    output_of(folder, "vidweir convert in.ts all.mkv --salvage");
    CHECK(probe(folder, "all.mkv", "nb_read_frames") == "20");
    with_sound("aac")(folder, "all.mkv");
}

TEST_CASE("HLS whose segments change their tracks fails the job") {
    const Folder folder;
    output_of(folder, std::string(makers) + "clip 160x120 10 8 $h264 a.ts; plain -mpegts_start_pid 0x200 b.ts");
    folder.write(
        "in.m3u8",
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\na.ts\n#EXT-X-DISCONTINUITY\n#EXTINF:1,\nb.ts\n#EXT-X-ENDLIST\n");
    const Outcome refused = run(folder, "vidweir convert in.m3u8 out.mkv");
    CHECK(refused.status == 1);
    CHECK(has(refused.errors, "a segment has other tracks"));
}

TEST_CASE("sound that begins late keeps its place, or its loss is told") {
    const Folder folder;
    output_of(folder, std::string(makers) + "clip 160x120 10 25 -itsoffset 20 -f lavfi -i sine=d=1 $h264 in.ts");
    output_of(folder, "vidweir convert in.ts file.mp4");
    CHECK(std::stod(probe(folder, "file.mp4", "start_time", "a")) == doctest::Approx(20).epsilon(0.01));

    const Outcome piped = run(folder, "cat in.ts | vidweir convert - pipe.mp4");
    CHECK(piped.status == 0);
    CHECK(has(piped.errors, "goes on without some sound"));
}

TEST_CASE("sound that was trimmed away stays away") {
    const Folder folder;
    output_of(folder,
              std::string(makers) +
                  "clip 160x120 10 3 -f lavfi -i sine=d=3 $h264 -g 30 whole.mp4; ff -ss 2 -i whole.mp4 -c copy in.mp4");
    for (const std::string output : {"out.mkv", "out.mp4", "out.ts"}) {
        output_of(folder, "vidweir convert in.mp4 " + output);
        with_sound("aac")(folder, output);
    }
}

TEST_CASE("any name will do for a file") {
    const Folder folder;
    make_clip(folder, "in.mkv");
    nlohmann::json streams;
    const std::vector<std::string> names{"-dash.mkv",
                                         "12:30:00.mkv",
                                         "a b#c?d&e[1].MKV",
                                         "it's \"é 動画\".mkv",
                                         "concat:a|b.mkv",
                                         "line\nbreak.mkv",
                                         std::string(247, 'n') + ".mkv"};
    std::filesystem::create_directory(folder.path() / "converted");
    for (const std::string& name : names) {
        folder.write(name, folder.read("in.mkv"));
        folder.write("name", name);
        output_of(
            folder,
            R"shell(name=$(<name); cd converted; cp ../in.mkv ./"in$name"; vidweir convert -- "in$name" "$name" && rm ./"in$name")shell");
        streams[std::to_string(streams.size())] = {{"input", {{"url", name}}},
                                                   {"outputs", {{{"url", "served/" + name}}}}};
    }
    Service service(folder, nlohmann::json{{"streams", streams}}.dump());
    for (const auto& stream : streams.items()) {
        service.await_state("ended", stream.key());
    }
    CHECK(service.stop().status == 0);
    for (const std::string& name : names) {
        for (const std::string place : {"converted/", "served/"}) {
            folder.write("out.mkv", folder.read(place + name));
            CHECK_MESSAGE(probe(folder, "out.mkv", "width") == "160", place, name);
        }
    }
}

}  // namespace
}  // namespace vidweir::testing
