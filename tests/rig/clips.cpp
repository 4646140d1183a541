#include "tests/rig/clips.hpp"

#include <fmt/format.h>

#include <thread>

namespace vidweir::testing {

void make_clip(const Folder& folder, const std::string& name, const std::string& options) {
    output_of(folder, fmt::format("ffmpeg -v error -f lavfi -i testsrc2=s=160x120:r=10:d=1 {} {}", options, name));
}

std::string probe(const Folder& folder, const std::string& name, const std::string& entries, const std::string& kind) {
    const std::string lines = output_of(
        folder,
        fmt::format("ffprobe -v error -count_frames -select_streams {}:0 -show_entries stream={} -of csv=p=0 {}", kind,
                    entries, name));
    const std::string first = lines.substr(0, lines.find('\n'));
    return first.substr(0, first.find_last_not_of(',') + 1);
}

void wait_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("what the test waits for did not happen");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

}  // namespace vidweir::testing
