#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "tests/rig/clips.hpp"

namespace vidweir::testing {
namespace {

using Samples = std::vector<double>;

Samples samples_of(const std::string& bytes) {
    Samples samples(bytes.size());
    std::ranges::transform(bytes, samples.begin(), [](char byte) { return static_cast<uint8_t>(byte); });
    return samples;
}

/// All frames of the result, as raw bytes.
Samples converted(const Folder& folder, const std::string& input, const std::string& chain,
                  const std::string& format = "gray") {
    output_of(folder,
              fmt::format("vidweir convert {} out.raw --overwrite --format rawvideo --pix-fmt {} --filters \"{}\"",
                          input, format, chain));
    return samples_of(folder.read("out.raw"));
}

Samples from_ffmpeg(const Folder& folder, const std::string& arguments, const std::string& format = "gray") {
    output_of(folder, fmt::format("ffmpeg -v error -y {} -fps_mode passthrough -f rawvideo -pix_fmt {} peer.raw",
                                  arguments, format));
    return samples_of(folder.read("peer.raw"));
}

std::string flat(const std::string& colour, int frames = 1) {
    return fmt::format("color={}:s=320x120,format=rgb24,format=gray --input-format lavfi --frames {}", colour, frames);
}

double mean_product(std::span<const double> a, std::span<const double> b) {
    REQUIRE(a.size() == b.size());
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size());
}

double deviation(std::span<const double> a, std::span<const double> b) {
    return std::sqrt(mean_product(a, a) - 2 * mean_product(a, b) + mean_product(b, b));
}

/// What is not black in a picture 320 wide, cut to its bounds and put at the top left.
Samples ink_of(const Samples& picture) {
    size_t left = 320;
    for (size_t at = 0; at < picture.size(); ++at) {
        left = picture[at] > 100 ? std::min(left, at % 320) : left;
    }
    const size_t top = (std::ranges::find_if(picture, [](double it) { return it > 100; }) - picture.begin()) / 320;
    Samples ink(picture.begin() + static_cast<ptrdiff_t>(std::min(picture.size(), top * 320 + left)), picture.end());
    ink.resize(picture.size());
    return ink;
}

std::string refusal(const Folder& folder, const std::string& chain) {
    const Outcome outcome =
        run(folder, fmt::format("vidweir convert {} out.png --filters \"{}\"", flat("black"), chain));
    CHECK(outcome.status == 2);
    return outcome.errors;
}

TEST_CASE("text is drawn as given, as FFmpeg draws the same font") {
    const Folder folder;
    const auto drawn = [&](const std::string& values) {
        return converted(folder, flat("black"), "text=size=40:" + values);
    };
    const Samples ours = ink_of(drawn("text='Hé%T'"));
    const Samples theirs = ink_of(from_ffmpeg(folder,
                                              "-f lavfi -i color=black:s=320x120,format=gray -frames:v 1 -vf "
                                              "drawtext=text=Hé%T:expansion=none:fontsize=40:fontcolor=white:x=9:y=9"));
    CHECK(mean_product(ours, theirs) > 0.75 * std::sqrt(mean_product(ours, ours) * mean_product(theirs, theirs)));
    CHECK((drawn("text=Year:clock=%Y") == drawn("text='Year " + output_of(folder, "date +%Y") + "'")));
    // Hebrew runs from the right, so its second letter is drawn first.
    const Samples both = ink_of(drawn("text=הב"));
    const Samples second = ink_of(drawn("text=ב"));
    CHECK(mean_product(both, second) > 0.95 * mean_product(second, second));

    const Samples cornered = drawn("text=H:anchor=bottom-right:box=true:color=white");
    CHECK(std::ranges::find(cornered, 255) - cornered.begin() > 320 * 60);
    CHECK((std::ranges::find(cornered, 255) - cornered.begin()) % 320 > 270);
    CHECK(std::ranges::max(drawn("text=H:x=9000")) == 0);
}

TEST_CASE("a missing or malformed font, picture, table or snippet is named, with its line") {
    const Folder folder;
    folder.write("junk.png", "no picture");
    CHECK(has(refusal(folder, "text=font=NoSuchFamily"), "'NoSuchFamily' is not installed"));
    CHECK(has(refusal(folder, "text=font=./junk.png"), "'./junk.png' is not a font"));
    CHECK(has(refusal(folder, "overlay=junk.png"), "'junk.png' is not a picture"));
    for (const std::string chain : {"text=font=gone.ttf", "overlay=gone.png", "lut=gone.cube", "custom=gone.cl"}) {
        CHECK(has(refusal(folder, chain), "cannot read 'gone."));
    }
    for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
             {"", "a.cube:1: the file has no"},
             {"# note\r\nLUT_3D_SIZE 900\r\n", "a.cube:2: LUT_3D_SIZE must be"},
             {"LUT_3D_SIZE 2\n0 0 0\n\n1 0,5 0\n", "a.cube:4: this line needs 3 numbers"},
             {"LUT_3D_SIZE 2\n0 0 0\n1 0 0\n", "a.cube:3: the table ends after 2 of its 8"},
             {"LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1\n", "a.cube:4: the table has more"},
             {"LUT_1D_SIZE 2\nDOMAIN_MAX 0 1 1\n0 0 0\n1 1 1\n", "a.cube:3: the domain"}}) {
        folder.write("a.cube", text);
        const std::string expected = words;
        CHECK_MESSAGE(has(refusal(folder, "lut=a.cube"), words), expected);
    }
    for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
             {"// note\r\n\r\nINLINE Lanes mine(Lanes value) {\r\n    return value * gian;\r\n}\r\n",
              "my file.cl:4: use of undeclared identifier 'gian'"},
             {"// parameter gain 9 0 1\n", "my file.cl:1: write"},
             {"\nINLINE Lanes mine(Lanes valeu) { return valeu; }",
              "my file.cl:2: nothing is known to give 'valeu'; did you mean 'value'?"},
             {"INLINE Lanes mine(Lanes value) { return value;", "my file.cl does not compile"}}) {
        folder.write("my file.cl", text);
        const std::string expected = words;
        CHECK_MESSAGE(has(refusal(folder, "custom='my file.cl'"), words), expected);
    }
    CHECK(has(refusal(folder, "custom=" VIDWEIR_SOURCE "/config/filters/vignette.cl:strenght=1"),
              "did you mean 'strength'?"));
}

TEST_CASE("tables load as Resolve and Adobe save them") {
    const Folder folder;
    std::string swap;
    for (int at = 0; at < 8; ++at) {
        swap += fmt::format("{}.000000\t{}.000000 {}e0\r\n", at / 4, at / 2 % 2, at % 2);
    }
    for (const auto& [text, expected] : std::vector<std::pair<std::string, Samples>>{
             {"\xEF\xBB\xBF#Created by a program\r\nTITLE \"Grade #1\"\r\n\r\n#LUT size\r\nLUT_3D_SIZE 2\r\n\r\n" +
                  swap + "\r\n",
              {200, 100, 40}},
             {"LUT_3D_SIZE\u00A02\nDOMAIN_MIN 0.0 0.0 0.0\nDOMAIN_MAX 2.0 2.0 4.0\n" + swap, {50, 50, 20}},
             {"LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n2 2 2\n0 0 0\n" + swap,
              {55, 155, 215}}}) {
        folder.write("a.cube", text);
        CHECK(converted(folder, "color=0x2864c8:s=2x2,format=rgb24,crop=1:1 --input-format lavfi --frames 1",
                        "lut=a.cube", "rgb24") == expected);
    }
}

TEST_CASE("noise is Gaussian, new in every row and frame, and the same for the same seed") {
    const Folder folder;
    Samples noise = converted(folder, flat("0x808080", 4), "noise=0.05:7");
    CHECK((noise == converted(folder, flat("0x808080", 4), "noise=0.05:7")));
    CHECK((noise != converted(folder, flat("0x808080", 4), "noise=0.05:8")));
    std::ranges::transform(noise, noise.begin(), [](double it) { return (it - 128) / (0.05 * 255); });
    Samples squares(noise.size());
    std::ranges::transform(noise, squares.begin(), [](double it) { return it * it; });
    CHECK(std::abs(mean_product(noise, Samples(noise.size(), 1))) < 0.02);
    CHECK(std::abs(mean_product(noise, noise) - 1) < 0.03);
    CHECK(std::abs(mean_product(squares, squares) - 3) < 0.2);
    for (const size_t lag : {1, 320, 320 * 120}) {
        CHECK(std::abs(mean_product(std::span(noise).first(noise.size() - lag), std::span(noise).subspan(lag))) < 0.02);
    }
}

TEST_CASE("denoise gains 5 dB on a still scene, and leaves no trail behind a moving thing") {
    const Folder folder;
    const std::string scene =
        "mandelbrot=s=320x120:maxiter=60,trim=end_frame=1,loop=11:1,format=gray --input-format lavfi";
    const Samples clean = converted(folder, scene, "");
    const double before = deviation(converted(folder, scene, "noise=0.03137"), clean);
    CHECK(std::abs(before - 8) < 0.5);
    CHECK(20 * std::log10(before / deviation(converted(folder, scene, "noise=0.03137,denoise"), clean)) > 5);

    const std::string moving =
        "\"color=s=320x120:d=0.4,format=gray,geq='90+50*between(X-9*N,20,60)'\" --input-format lavfi";
    CHECK(deviation(converted(folder, moving, "denoise"), converted(folder, moving, "")) == 0);
}

TEST_CASE("rotation tags, interlace flags and oblong pixels are dealt with unasked") {
    const Folder folder;
    make_clip(folder, "plain.mp4", "-pix_fmt yuv420p");
    for (const int degrees : {90, 180, 270}) {
        output_of(folder,
                  fmt::format("ffmpeg -v error -y -i plain.mp4 -c copy -metadata:s:v rotate={} turned.mp4", degrees));
        CHECK((converted(folder, "turned.mp4", "", "yuv420p") == from_ffmpeg(folder, "-i turned.mp4", "yuv420p")));
    }
    output_of(folder, "vidweir convert turned.mp4 upright.mp4");
    CHECK(probe(folder, "upright.mp4", "width,height:stream_side_data=rotation") == "120,160");

    // Each field shows a bar further on, and the lower half stands still.
    const std::string fields =
        "-f lavfi -i "
        "\"color=s=160x128:r=50:d=0.4,format=yuv420p,geq='if(lt(Y,64),40+160*between(X-6*N,10,30),40+160*mod(Y,2))':"
        "128:128\"";
    for (const std::string order : {"tff", "bff"}) {
        output_of(
            folder,
            fmt::format("ffmpeg -v error -y {} -vf interlace={}:off -flags +ildct+ilme -c:v libx264 -crf 1 woven.ts",
                        fields, order));
        const Samples truth = from_ffmpeg(folder, fields + " -vf \"select='gt(n,0)*not(mod(n,2))',crop=160:56:0:0\"");
        const Samples upper = converted(folder, "woven.ts", "crop=160:56:0:0");
        CHECK(deviation(std::span(upper).last(truth.size()), truth) < 2);
    }
    const Samples lower = converted(folder, "woven.ts", "crop=160:56:0:72");
    const Samples combed = converted(folder, "woven.ts", "deinterlace=enabled=false,crop=160:56:0:72");
    CHECK(deviation(std::span(lower).last(8960), std::span(combed).last(8960)) < 1);
    CHECK(deviation(converted(folder, "woven.ts", "deinterlace=enabled=false"), converted(folder, "woven.ts", "")) >
          10);

    make_clip(folder, "wide.mp4", "-vf setsar=2 -pix_fmt yuv420p");
    output_of(folder,
              "vidweir convert wide.mp4 wide.jpg --frames 1 && vidweir convert wide.mp4 tall.mp4 --filters rotate");
    CHECK(probe(folder, "wide.jpg", "width,height") == "320,120");
    CHECK(probe(folder, "tall.mp4", "width,height,sample_aspect_ratio") == "120,160,1:2");
}

TEST_CASE("HDR keeps its depth and tags, or is tone-mapped and tagged anew") {
    const Folder folder;
    // A grey of 26 cd/m², below the knee: (26 / 203)^(1 / 2.4) is 0.425.
    for (const auto& [transfer, code] : {std::pair{"smpte2084", 397}, {"arib-std-b67", 395}}) {
        output_of(folder,
                  fmt::format(
                      "ffmpeg -v error -y -f lavfi -i color=s=64x48:d=0.1,format=yuv420p10le,geq={}:512:512 -c:v ffv1 "
                      "-color_primaries bt2020 -color_trc {} -colorspace bt2020nc hdr.mkv",
                      code, transfer));
        CHECK(std::abs(converted(folder, "hdr.mkv", "", "rgb24")[0] - 0.425 * 255) <= 2);
        const auto tags_with = [&](const std::string& options) {
            output_of(folder, "vidweir convert hdr.mkv out.mp4 --overwrite " + options);
            return probe(folder, "out.mp4", "pix_fmt,color_space,color_transfer,color_primaries");
        };
        CHECK(tags_with("") == fmt::format("yuv420p10le,bt2020nc,{},bt2020", transfer));
        CHECK(tags_with("--pix-fmt yuv420p") == "yuv420p,bt709,bt709,bt709");
        CHECK(tags_with("--filters tonemap") == "yuv420p10le,bt709,bt709,bt709");
    }
}

TEST_CASE("normalize reports each frame's ends, and never over another file") {
    const Folder folder;
    const std::string job =
        "vidweir convert \"color=s=50x40:r=10:d=0.2,format=gray,geq='51+102*gt(X,48)*gt(Y,38)*N'\" out.nut "
        "--input-format lavfi --filters normalize --results found.jsonl";
    output_of(folder, job);
    CHECK(output_of(folder, "sed -E 's/(\\.[0-9]{3})[0-9]*/\\1/g; s/\\.199/.200/g; s/\\.599/.600/g' found.jsonl") ==
          R"({"frame":0,"time":0.0,"filter":"normalize","result":{"minimum":0.200,"maximum":0.200}})"
          "\n"
          R"({"frame":1,"time":0.1,"filter":"normalize","result":{"minimum":0.200,"maximum":0.600}})");
    CHECK(has(run(folder, "rm out.nut; " + job).errors, "'found.jsonl' exists"));
}

TEST_CASE("the filter reference is the catalogue's") {
    CHECK(run(Folder(), "vidweir filters --markdown | diff - " VIDWEIR_SOURCE "/docs/filter-reference.md").output ==
          "");
}

}  // namespace
}  // namespace vidweir::testing
