#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "pipeline/support/secrets.hpp"
#include "tests/rig/clips.hpp"

namespace vidweir::testing {
namespace {

/// One line, the right status, and nothing new or changed in the folder.
void check_refused(const Folder& folder, const std::string& command, int status, const std::string& words) {
    const std::string survey = "ls -A; find . -type f -exec md5sum {} +";
    const std::string before = output_of(folder, survey);
    const Outcome outcome = run(folder, command);
    INFO(command, " said ", outcome.errors);
    CHECK(outcome.status == status);
    CHECK(std::ranges::count(outcome.errors, '\n') == 1);
    CHECK(outcome.errors.contains(words));
    CHECK(output_of(folder, survey) == before);
}

TEST_CASE("a wrong call is refused with its mend") {
    const Folder folder;
    make_clip(folder, "in.mp4");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"out.mp4 --filters gblur=1", "did you mean 'blur'?"},
        {"out.mp4 --filters crop=999:9", "does not fit in the 160x120 picture"},
        {"out.mp4 --filter blur", "did you mean '--filters'?"},
        {"out.mp4 -vf blur", "did you mean '--filters'?"},
        {"out.mp4 --pix-fmt yuv42p", "did you mean 'yuv420p'?"},
        {"out.mp4 --pix-fmt rgba", "cannot hold rgba"},
        {"out.mp4 --matrix 709", "bt709"},
        {"out.mp4 --codec x264", "did you mean 'libx264'?"},
        {"out.mp4 --codec-option prest=fast", "did you mean 'preset'?"},
        {"out.mp4 --codec-option preset=fsat", "did you mean 'fast'?"},
        {"out.mp4 --codec-option crf=good", "check the codec's options"},
        {"out.mp4 --input-option nonsense=1", "'nonsense' is not known"},
        {"out.mp4 --format mkv", "did you mean 'matroska'?"},
        {"out.mp4 --device 99", "'vidweir devices' lists them"},
        {"out.mp4 --frames 0", "--frames"},
        {"out.video", "give --format"},
        {"out.png", "--frames 1"},
        {"", "OUTPUT is required"},
    };
    for (const auto& [arguments, words] : cases) {
        check_refused(folder, "vidweir convert in.mp4 " + arguments, 2, words);
    }
    check_refused(folder, "vidweir covert", 2, "did you mean 'convert'?");
}

TEST_CASE("a bad input fails the job, and an existing output stays as it was") {
    const Folder folder;
    folder.write("out.mkv", "precious");
    folder.write("empty.mp4", "");
    folder.write("text.mp4", std::string(5000, 'x'));
    folder.write("huge.y4m", "YUV4MPEG2 W16386 H16 F25:1 C420\nFRAME\n");
    output_of(folder, "ffmpeg -v error -f lavfi -i sine=d=0.1 sound.wav");
    for (const auto& [input, words] : {std::pair{"none.mp4", "No such file"},
                                       {"empty.mp4", "damaged"},
                                       {"text.mp4", "damaged"},
                                       {"huge.y4m", "from 1 to 16384"},
                                       {"sound.wav", "no video"},
                                       {"$'a\\nb'", "'a b'"}}) {
        check_refused(folder, fmt::format("vidweir convert {} out.mkv --overwrite", input), 1, words);
    }
    make_clip(folder, "in.mp4");
    check_refused(folder, "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=/proc/none vidweir convert in.mp4 new.mp4", 1,
                  "pocl-opencl-icd");
}

TEST_CASE("an input that is cut short fails, unless it is to be salvaged") {
    for (const std::string name : {"in.mp4", "in.mkv", "in.avi", "in.y4m"}) {
        const Folder folder;
        make_clip(folder, name, name == "in.mp4" ? "-movflags faststart" : "");
        std::filesystem::resize_file(folder.path() / name, folder.read(name).size() * 4 / 5);
        check_refused(folder, fmt::format("vidweir convert {} out.mkv", name), 1, "breaks off");
        output_of(folder, fmt::format("vidweir convert {} out.mkv --salvage", name));
        CHECK(std::stoi(probe(folder, "out.mkv", "nb_read_frames")) > 1);
    }
}

TEST_CASE("neither the input nor an existing output is replaced by mistake") {
    const Folder folder;
    make_clip(folder, "in.mkv");
    output_of(folder, "ln -s in.mkv link.mkv; ln in.mkv twin.mkv; echo old | tee old.mkv > n3.png");
    for (const char* arguments : {"in.mkv in.mkv", "in.mkv link.mkv", "in.mkv ./twin.mkv", "- in.mkv < in.mkv"}) {
        check_refused(folder, fmt::format("vidweir convert {} --overwrite", arguments), 2, "is the input too");
    }
    check_refused(folder, "vidweir convert in.mkv old.mkv", 2, "--overwrite");
    check_refused(folder, "vidweir convert in.mkv n%d.png", 2, "n3.png' exists");
    check_refused(folder, "vidweir convert in.mkv none/out.mkv", 1, "a folder that exists");

    output_of(folder, "chmod 600 old.mkv; ln -s old.mkv alias.mkv; vidweir convert in.mkv alias.mkv --overwrite");
    CHECK(output_of(folder, "stat -c '%F %a' alias.mkv old.mkv") == "symbolic link 777\nregular file 600");
    CHECK(probe(folder, "old.mkv", "nb_read_frames") == "10");
}

TEST_CASE("a full disk or a reader that leaves fails the job, and pipes and devices stay") {
    const Folder folder;
    make_clip(folder, "in.mkv");
    folder.write("out.y4m", "precious");
    output_of(folder, "vidweir convert in.mkv /dev/null; mkfifo pipe.y4m");
    check_refused(folder, "vidweir convert in.mkv /dev/full", 1, "free some space");
    check_refused(folder, "ulimit -f 4000; vidweir convert color=s=640x480 out.y4m --input-format lavfi --overwrite", 1,
                  "free some space");
    check_refused(folder, "head -c 9 pipe.y4m >/dev/null & vidweir convert in.mkv pipe.y4m", 1, "reader has gone");
    output_of(folder,
              "cat pipe.y4m > got.y4m & vidweir convert in.mkv pipe.y4m && wait && test -p pipe.y4m -a -c /dev/full");
    CHECK(probe(folder, "got.y4m", "nb_read_frames") == "10");
}

TEST_CASE("a signal ends an endless input with a whole file, and any other with none") {
    const Folder folder;
    make_clip(folder, "in.y4m");
    const auto stop_once_begun = [&](const std::string& command) {
        Process process(folder, command);
        wait_until([&] { return run(folder, "ls .vidweir-*/out.mp4").status == 0; });
        process.signal(SIGTERM);
        return process.wait().status;
    };
    CHECK(stop_once_begun(
              "exec vidweir convert in.y4m out.mp4 --filters scale=4000:3000 --codec-option preset=placebo") == 1);
    CHECK(folder.names() == std::vector<std::string>{"in.y4m"});
    // The pipe stays open and silent after its frames.
    CHECK(stop_once_begun("mkfifo pipe; exec 3<>pipe; cat in.y4m >&3 & exec vidweir convert - out.mp4 < pipe") == 0);
    CHECK(std::stoi(probe(folder, "out.mp4", "nb_read_frames")) >= 1);
}

TEST_CASE("secrets in addresses are masked") {
    CHECK(masked("cannot open 'rtsp://me:p@ss/w?rd@cam.example:554/live': refused") ==
          "cannot open 'rtsp://***@cam.example:554/live': refused");
    CHECK(masked("rtmp://relay.example/live/KEY and srt://relay.example:9?passphrase=x") ==
          "rtmp://relay.example/live/*** and srt://relay.example:9?***");
    CHECK(masked("file:///a/b.mp4, ://") == "file:///a/b.mp4, ://");
}

}  // namespace
}  // namespace vidweir::testing
