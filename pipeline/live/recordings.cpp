#include "pipeline/live/recordings.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <climits>
#include <cstring>
#include <ctime>
#include <fstream>

#include "pipeline/support/error.hpp"
#include "pipeline/support/text_file.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;

fs::path named_for_now(const fs::path& pattern) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    std::array<char, PATH_MAX> name{};
    if (std::strftime(name.data(), name.size(), pattern.c_str(), localtime_r(&now, &local)) == 0) {
        throw Error("'{}' gives too long a name", pattern.string());
    }
    return name.data();
}

/// What tells this file from another that is later given its name. Null if there is none.
Json ledger_entry(const fs::path& folder, const std::string& name) {
    struct statx status{};
    if (statx(AT_FDCWD, (folder / name).c_str(), AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status) != 0) {
        return {};
    }
    return {name, status.stx_ino, fmt::format("{}.{:09}", status.stx_btime.tv_sec, status.stx_btime.tv_nsec)};
}

}  // namespace

Recordings::Recordings(fs::path pattern, const std::string& owner, std::optional<double> keep_hours)
    : pattern_(std::move(pattern)), keep_hours_(keep_hours) {
    const std::string fixed = pattern_.string().substr(0, pattern_.string().find('%'));
    ledger_ = fs::path(fixed).replace_filename(fmt::format(".{}.segments", owner));
}

fs::path Recordings::begin_file() {
    if (keep_hours_) {
        remove_expired();
    }
    fs::path path = create(named_for_now(pattern_));
    if (keep_hours_) {
        const fs::path folder = ledger_.parent_path();
        // The line break comes first, so that a line that a crash cut short spoils no other.
        std::ofstream(ledger_, std::ios::app)
            << '\n'
            << ledger_entry(folder, folder.empty() ? path : path.lexically_relative(folder)).dump();
    }
    return path;
}

fs::path Recordings::create(const fs::path& wanted) {
    std::error_code ignored;
    fs::create_directories(wanted.parent_path(), ignored);
    int number = std::exchange(last_wanted_, wanted) == wanted ? last_number_ : 0;
    for (;; ++number) {
        fs::path path = wanted;
        if (number > 0) {
            path.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
        }
        if (const File file(fopen(path.c_str(), "wxe")); file) {
            last_number_ = number;
            return path;
        }
        if (errno != EEXIST) {
            throw Error("cannot write '{}': {}; choose a folder that has room and may be written", path.string(),
                        std::strerror(errno));
        }
    }
}

void Recordings::remove_expired() const {
    const fs::path folder = ledger_.parent_path();
    std::ifstream lines(ledger_);
    std::string kept;
    bool has_changed = false;
    bool is_young = false;
    for (std::string line; std::getline(lines, line);) {
        // Files are listed by age, so after the first young one the rest need no look.
        const Json entry = is_young ? Json() : Json::parse(line, nullptr, false);
        if (entry.is_array() && !entry.empty() && entry[0].is_string() && ledger_entry(folder, entry[0]) == entry) {
            const fs::path path = folder / entry[0].get<std::string>();
            std::error_code failure;
            is_young = Seconds(fs::file_time_type::clock::now() - fs::last_write_time(path, failure)).count() <
                       keep_hours_.value() * 3600;
            if (!is_young && fs::remove(path, failure)) {
                has_changed = true;
                continue;
            }
        } else if (!is_young) {
            has_changed = has_changed || !line.empty();
            continue;
        }
        kept += '\n' + line;
    }
    const fs::path draft = ledger_.string() + ".new";
    if (std::error_code ignored; has_changed && std::ofstream(draft) << kept << std::flush) {
        fs::rename(draft, ledger_, ignored);
    }
}

}  // namespace vidweir
