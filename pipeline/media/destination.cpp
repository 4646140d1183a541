#include "pipeline/media/destination.hpp"

#include <unistd.h>

#include <climits>
#include <cstring>
#include <regex>

#include "pipeline/media/ffmpeg.hpp"
#include "pipeline/media/location.hpp"
#include "pipeline/media/muxer.hpp"
#include "pipeline/support/text_file.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;

/// Follows links to where the file is or will be, so that a link stays a link. Nothing if one leads to an open
/// descriptor, as /dev/stdout does: replacing the file behind it would leave its holder with the old one.
std::optional<fs::path> real_place(fs::path path) {
    constexpr int most_links = 40;
    std::error_code ignored;
    for (int links = 0; links < most_links && fs::is_symlink(path, ignored); ++links) {
        const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), ignored);
        if (folder.string().starts_with("/proc/")) {
            return std::nullopt;
        }
        path = folder / fs::read_symlink(path);
    }
    return fs::absolute(path);
}

/// The old file is given up only for one that is safely on the disk, and that is no more public than it was.
void prepare_to_replace(const fs::path& draft, const fs::path& place) {
    const File file(fopen(draft.c_str(), "re"));
    if (!file || fsync(fileno(file.get())) != 0) {
        throw Error("cannot write '{}': {}; free some space or write elsewhere", place.string(), std::strerror(errno));
    }
    std::error_code ignored;
    fs::permissions(draft, fs::status(place).permissions(), ignored);
}

}  // namespace

Destination::Destination(const Encoding& encoding, const std::string& input)
    : input_(input == "-" ? "/dev/stdin" : local_path(input)),
      overwrite_(encoding.settings().overwrite),
      url_(ffmpeg_url(encoding.settings().url, true)) {
    const std::optional<fs::path> path = local_path(encoding.settings().url);
    std::error_code ignored;
    if (!path || fs::is_other(*path, ignored) || std::string_view(encoding.muxer().name) == "null") {
        return;
    }
    const std::optional<fs::path> place = real_place(*path);
    if (!place) {
        return;
    }
    const bool numbered = writes_numbered_files(encoding);
    std::array<char, PATH_MAX> first{};
    if (numbered && av_get_frame_filename(first.data(), first.size(), path->filename().c_str(), 1) == 0) {
        if (input_ && fs::absolute(*input_).lexically_normal() == place->lexically_normal()) {
            throw UsageError("'{}' is the input too; write to another name", path->string());
        }
        check_replaceable(path->parent_path() / first.data());
    }
    check_replaceable(*path);

    std::string folder = place->parent_path() / ".vidweir-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) {
        throw Error("cannot write '{}': {}; choose a folder that exists, has room and may be written", path->string(),
                    std::strerror(errno));
    }
    drafts_ = folder;
    url_ = fmt::format("file:{}/{}", numbered ? std::regex_replace(folder, std::regex("%"), "%%") : folder,
                       place->filename().string());
}

Destination::~Destination() {
    if (!drafts_.empty()) {
        std::error_code ignored;
        fs::remove_all(drafts_, ignored);
    }
}

void Destination::check_replaceable(const fs::path& path) const {
    std::error_code ignored;
    if (input_ && fs::equivalent(*input_, path, ignored)) {
        throw UsageError("'{}' is the input too; write to another name", path.string());
    }
    if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
        throw UsageError("'{}' is not a file; write to another name", path.string());
    }
    if (fs::exists(path, ignored) && !overwrite_) {
        throw UsageError("'{}' exists; give --overwrite to replace it", path.string());
    }
}

void Destination::commit() {
    if (drafts_.empty()) {
        return;
    }
    // A playlist or a run of pictures is many files. None moves unless all may.
    std::map<fs::path, fs::path> moves;
    for (const fs::directory_entry& draft : fs::directory_iterator(drafts_)) {
        const fs::path place = drafts_.parent_path() / draft.path().filename();
        check_replaceable(place);
        if (fs::exists(place)) {
            prepare_to_replace(draft, place);
        }
        moves[draft] = place;
    }
    for (const auto& [draft, place] : moves) {
        fs::rename(draft, place);
    }
}

}  // namespace vidweir
