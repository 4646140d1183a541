#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/rig/clips.hpp"

namespace vidweir::testing {
namespace {

TEST_CASE("a clip goes through a chain with every frame, its audio and its tags") {
    const Folder folder;
    make_clip(folder, "in.mp4", "-f lavfi -i sine=d=1 -c:a aac");
    output_of(folder, "vidweir convert in.mp4 out.mp4 --filters scale=80:60,blur");
    CHECK(probe(folder, "out.mp4", "codec_name,width,height,pix_fmt,color_range,color_space,duration,nb_read_frames") ==
          "h264,80,60,yuv420p,tv,smpte170m,1.000000,10");
    const auto audio_of = [&](const char* file) {
        return output_of(folder, fmt::format("ffmpeg -v error -i {} -vn -c copy -f md5 -", file));
    };
    CHECK(audio_of("out.mp4") == audio_of("in.mp4"));
    CHECK(folder.names() == std::vector<std::string>{"in.mp4", "out.mp4"});
}

TEST_CASE("variable frame times come through") {
    const Folder folder;
    make_clip(folder, "in.mkv", "-vf 'settb=1/1000,setpts=N*N*13+N' -enc_time_base 1/1000 -fps_mode passthrough");
    const auto times_of = [&](const char* file) {
        return output_of(
            folder,
            fmt::format("ffprobe -v error -show_entries packet=pts_time -of csv=p=0 {} | grep -o '^[0-9.]*' | sort -n",
                        file));
    };
    output_of(folder, "vidweir convert in.mkv out.mp4 --filters invert && vidweir convert in.mkv out.mkv");
    CHECK(times_of("in.mkv").ends_with("0.840000\n1.062000"));
    CHECK(times_of("out.mp4") == times_of("in.mkv"));
    CHECK(times_of("out.mkv") == times_of("in.mkv"));
}

TEST_CASE("audio that a container cannot hold is encoded, and is cut with the video") {
    const Folder folder;
    make_clip(folder, "in.mkv", "-f lavfi -i sine=d=1:r=8000 -c:a pcm_mulaw");
    output_of(folder, "vidweir convert in.mkv out.mp4 && vidweir convert in.mkv part.mkv --frames 5");
    CHECK(probe(folder, "out.mp4", "codec_name", "a") == "aac");
    CHECK(std::stod(probe(folder, "out.mp4", "duration", "a")) == doctest::Approx(1).epsilon(0.1));
    CHECK(probe(folder, "part.mkv", "nb_read_frames") == "5");
    CHECK(probe(folder, "part.mkv", "codec_name,nb_read_frames", "a") == "pcm_mulaw,4");
}

TEST_CASE("the default sound stays the default, and is the one that a container of one gets") {
    const Folder folder;
    make_clip(folder, "in.mkv",
              "-f lavfi -i sine=d=1 -map 0 -map 1 -map 1 -c:a aac -ac:a:1 2 -disposition:a:0 comment -disposition:a:1 "
              "default");
    output_of(folder, "vidweir convert in.mkv out.mp4 && vidweir convert in.mkv out.flv");
    CHECK(
        output_of(folder,
                  "ffprobe -v error -select_streams a -show_entries stream_disposition=default -of csv=p=0 out.mp4") ==
        "0\n1");
    CHECK(probe(folder, "out.flv", "channels", "a") == "2");
}

TEST_CASE("each of four channels keeps its speaker") {
    const Folder folder;
    make_clip(folder, "in.mov", "-f lavfi -i 'aevalsrc=0|0|sin(3000*t)/2|0:c=quad:d=1' -c:a pcm_s16le");
    for (const std::string output : {"out.mp4", "out.webm"}) {
        output_of(folder, "vidweir convert in.mov " + output);
        const auto is_heard = [&](const char* speaker) {
            const std::string samples =
                output_of(folder, fmt::format("ffmpeg -v error -i {} -af 'pan=mono|c0={}' -f s8 -", output, speaker));
            return std::ranges::any_of(samples, [](char it) { return std::abs(static_cast<int8_t>(it)) > 4; });
        };
        CHECK(is_heard("BL"));
        CHECK(!is_heard("BR"));
    }
}

TEST_CASE("a codec that cannot hold the rate gets fewer frames, and not slower ones") {
    const Folder folder;
    make_clip(folder, "in.mkv", "-vf fps=120");
    for (const auto& [output, rate] : {std::pair{"out.mpg", 60}, {"out.gif", 50}}) {
        output_of(folder, fmt::format("vidweir convert in.mkv {}", output));
        CHECK(std::stoi(probe(folder, output, "nb_read_frames")) == doctest::Approx(rate).epsilon(0.05));
    }
}

TEST_CASE("pipes carry frames in and out exactly") {
    const Folder folder;
    make_clip(folder, "in.yuv", "-f rawvideo");
    output_of(folder,
              "cat in.yuv | vidweir convert - - --input-format rawvideo --input-option video_size=160x120 --codec ffv1 "
              "--filters invert | vidweir convert - /dev/stdout --format rawvideo --filters invert > out.yuv");
    // Inverting clips the codes that lie outside black to white, and this clip has none.
    CHECK((folder.read("out.yuv") == folder.read("in.yuv")));
    make_clip(folder, "in.mp4");
    output_of(folder, "vidweir convert in.mp4 - --format mp4 | cat > piped.mp4");
    CHECK(probe(folder, "piped.mp4", "nb_read_frames") == "10");
}

/// That its first pixel shows as 0x20C060.
void check_green(const Folder& folder, const std::string& file) {
    const std::string pixel =
        output_of(folder, "ffmpeg -v error -i " + file +
                              " -frames:v 1 -vf scale=flags=accurate_rnd+full_chroma_int,format=rgb24,crop=1:1 "
                              "-f rawvideo -");
    REQUIRE(pixel.size() == 3);
    for (size_t index = 0; index < 3; ++index) {
        CHECK(std::abs(static_cast<uint8_t>(pixel[index]) - std::array{0x20, 0xC0, 0x60}.at(index)) <= 3);
    }
}

TEST_CASE("colours are right whatever the input's matrix and range") {
    const Folder folder;
    for (const char* coding :
         {"out_color_matrix=bt709,format=yuv420p -colorspace bt709",
          "out_color_matrix=bt601,format=yuv420p -colorspace smpte170m",
          "out_color_matrix=bt709:out_range=full,format=yuv444p10le -colorspace bt709 -color_range pc"}) {
        output_of(folder,
                  fmt::format("ffmpeg -v error -y -f lavfi -i color=0x20C060:s=1280x720,format=rgb24 -frames:v 1 "
                              "-vf scale=flags=accurate_rnd:{} -c:v ffv1 in.mkv",
                              coding));
        for (const char* output : {"out.png", "out.jpg", "out.mp4 --matrix bt2020 --range full --codec-option qp=0"}) {
            INFO(coding, " to ", output);
            output_of(folder, fmt::format("rm -f out.*; vidweir convert in.mkv {}", output));
            check_green(folder, "out.*");
        }
    }
}

TEST_CASE("an output that has no tags gets the coding that players assume") {
    const Folder folder;
    output_of(folder,
              "ffmpeg -v error -f lavfi -i color=0x20C060:s=160x128:d=0.1,format=rgb24 -vf "
              "scale=flags=accurate_rnd:out_color_matrix=bt709:out_range=full,format=yuv420p -colorspace bt709 "
              "-color_range pc -c:v ffv1 in.mkv");
    for (const std::string output : {"out.avi", "out.mpg"}) {
        output_of(folder, "vidweir convert in.mkv " + output);
        check_green(folder, output);
    }
}

TEST_CASE("WebM's alpha is read") {
    const Folder folder;
    output_of(folder,
              "ffmpeg -v error -f lavfi -i color=red@0.4:s=64x48,format=yuva420p -frames:v 1 -c:v libvpx-vp9 -lossless "
              "1 in.webm");
    const std::string pixels = output_of(folder, "vidweir convert in.webm - --format rawvideo --pix-fmt rgba");
    CHECK(static_cast<uint8_t>(pixels.at(3)) == 102);
}

TEST_CASE("a photo's rotation does not pass to the next") {
    const Folder folder;
    make_clip(folder, "2.jpg", "-frames:v 1");
    using namespace std::string_literals;
    // EXIF with one entry: Orientation, 3.
    const std::string upside_down =
        "\xFF\xE1\0\x22"
        "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\3\0\0\0\0\0\0\0"s;
    folder.write("1.jpg", folder.read("2.jpg").insert(2, upside_down));
    output_of(folder, "vidweir convert %d.jpg out%d.png && vidweir convert 2.jpg alone.png");
    CHECK((folder.read("out1.png") != folder.read("alone.png")));
    CHECK((folder.read("out2.png") == folder.read("alone.png")));
}

TEST_CASE("stills keep their alpha, and take any name") {
    const Folder folder;
    output_of(folder,
              "ffmpeg -v error -f lavfi -i testsrc2=s=64x48:alpha=100,format=rgba -frames:v 1 in.png && mkdir '50% é' "
              "&& cp in.png 'a:%d b.png'");
    output_of(folder,
              "vidweir convert 'a:%d b.png' '50% é/100%.png' && vidweir convert in.png '50% é/n%02d.png' && cp '50% "
              "é/100%.png' out.png");
    const auto pixels_of = [&](const char* file) {
        return output_of(folder, fmt::format("ffmpeg -v error -i {} -f md5 -", file));
    };
    CHECK(pixels_of("out.png") == pixels_of("in.png"));
    CHECK(output_of(folder, "ls -A '50% é'") == "100%.png\nn01.png");
}

TEST_CASE("linear light is encoded as sRGB, and floats that are no numbers do no harm") {
    const Folder folder;
    const std::array<float, 5> light{0.18F, 1000, -1, NAN, INFINITY};
    std::string planes;
    for (int plane = 0; plane < 3; ++plane) {
        planes.append(reinterpret_cast<const char*>(light.data()), sizeof light);
    }
    folder.write("in.raw", planes);
    output_of(folder,
              "ffmpeg -v error -f rawvideo -pixel_format gbrpf32le -video_size 5x1 -i in.raw in.exr && vidweir convert "
              "in.exr out.raw --format rawvideo --pix-fmt gray");
    const std::string grey = folder.read("out.raw");
    CHECK(std::abs(static_cast<uint8_t>(grey.at(0)) - 117.6) < 1);
    CHECK(grey.substr(1) == std::string("\xff\0\0\xff", 4));
}

TEST_CASE("H.264 gets 4:2:0 at an even size, whatever goes in") {
    const Folder folder;
    make_clip(folder, "in.mkv", "-vf format=rgb24,scale=161:121 -c:v png");
    output_of(folder,
              "vidweir convert in.mkv out.mp4 && vidweir convert in.mkv out.mkv --codec ffv1 --pix-fmt yuv420p");
    CHECK(probe(folder, "out.mp4", "width,height,pix_fmt") == "162,122,yuv420p");
    CHECK(probe(folder, "out.mkv", "width,height,pix_fmt") == "161,121,yuv420p");
}

TEST_CASE("a change of size or a jump of the clock in mid-stream leaves the output steady") {
    const Folder folder;
    make_clip(folder, "first.ts", "-c:v libx264");
    make_clip(folder, "second.ts", "-c:v libx264 -vf scale=96:64 -pix_fmt yuv422p -output_ts_offset 7200");
    output_of(folder, "cat first.ts second.ts first.ts > in.ts && vidweir convert in.ts out.mp4");
    CHECK(probe(folder, "out.mp4", "width,height,duration,nb_read_frames") == "160,120,3.000000,30");
}

TEST_CASE("a rare format goes through libswscale, and explain says so") {
    const Folder folder;
    make_clip(folder, "in.nut", "-c:v rawvideo -pix_fmt yuv411p");
    CHECK(output_of(folder, "vidweir explain in.nut").contains("made from yuv411p by libswscale"));
    output_of(folder, "vidweir convert in.nut out.y4m --pix-fmt yuv411p");
    const auto luma_of = [&](const char* file) {
        return output_of(folder, fmt::format("ffmpeg -v error -i {} -vf extractplanes=y -f md5 -", file));
    };
    CHECK(luma_of("out.y4m") == luma_of("in.nut"));
}

TEST_CASE("memory does not grow with the length of the input") {
    const Folder folder;
    const auto peak_for = [&](int frames) {
        // FFmpeg 5.1's lavfi loses one frame as it closes, if it has two outputs.
        const Outcome outcome =
            run(folder, fmt::format("ASAN_OPTIONS=detect_leaks=0 exec vidweir convert "
                                    "'color=s=160x120[out0];sine[out1]' /dev/null --input-format "
                                    "lavfi --format null --codec rawvideo --filters blur --frames {}",
                                    frames));
        REQUIRE(outcome.status == 0);
        return outcome.peak_kilobytes;
    };
    peak_for(1);
    CHECK(peak_for(30000) < peak_for(3000) + 10'000);
}

TEST_CASE("a progress bar is drawn on a terminal only") {
    const Folder folder;
    const std::string command =
        "vidweir convert color=s=64x64:r=20,realtime /dev/null --input-format lavfi --frames 20";
    CHECK(output_of(folder, fmt::format("script -qec '{}' /dev/null", command)).contains("[#"));
    CHECK(run(folder, command).errors.find('\r') == std::string::npos);
}

TEST_CASE("filters, devices, explain and bench describe themselves") {
    const Folder folder;
    make_clip(folder, "in.mp4");
    const auto json_of = [&](const std::string& command) { return nlohmann::json::parse(output_of(folder, command)); };
    CHECK(json_of("vidweir filters --json")[0]["name"] == "scale");
    CHECK(json_of("vidweir filters blur --json")["parameters"][0]["maximum"] == 500);
    CHECK(output_of(folder, "vidweir filters sobel").contains("a number from 0 to 100; default 1"));
    const nlohmann::json timing = json_of("vidweir bench in.mp4 --filters blur --frames 16 --device 0 --json");
    CHECK(timing["device"] == json_of("vidweir devices --json")[0]["name"]);
    CHECK((timing["ms_per_frame"].is_number() && timing["cpu_ms_per_frame"].is_number() && timing["frames"] == 16));
    CHECK(output_of(folder, "vidweir explain in.mp4 --filters blur --pix-fmt bgra").find("output: 160x120 bgra") !=
          std::string::npos);
    CHECK(output_of(folder, "vidweir explain in.mp4 --filters sobel --source").find("gradient_length(v") !=
          std::string::npos);
}

}  // namespace
}  // namespace vidweir::testing
