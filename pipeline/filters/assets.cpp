#include "pipeline/filters/assets.hpp"

#include <sys/stat.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <mutex>

#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::shared_ptr<const Asset> remembered(const std::string& name, const std::string& version, AssetReader read) {
    static std::mutex mutex;
    static std::map<AssetReader, std::map<std::string, std::weak_ptr<const Asset>>> known;
    const std::scoped_lock lock(mutex);
    std::erase_if(known[read], [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<const Asset>& slot = known[read][version + " " + name];
    std::shared_ptr<const Asset> asset = slot.lock();
    if (!asset) {
        slot = asset = read(name);
    }
    return asset;
}

}  // namespace

std::shared_ptr<const Asset> asset_from_file(const std::string& path, AssetReader read) {
    struct stat status{};
    if (const bool exists = stat(path.c_str(), &status) == 0; !exists || !S_ISREG(status.st_mode)) {
        throw UsageError("cannot read '{}': {}; check the name", path,
                         exists ? "it is not a file" : std::strerror(errno));
    }
    return remembered(
        path, fmt::format("{},{},{},{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
        read);
}

std::shared_ptr<const Asset> asset_named(const std::string& name, AssetReader read) {
    return remembered(name, "", read);
}

void for_each_line(const std::string& path, std::string_view text, const std::function<void(std::string_view)>& take) {
    int number = 1;
    try {
        for (; !text.empty(); ++number) {
            std::string_view line = text.substr(
                0, std::ranges::find_if(text, [](char it) { return it == '\n' || it == '\r'; }) - text.begin());
            text.remove_prefix(line.size());
            text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
            line = line.substr(0, line.find_last_not_of(blanks) + 1);
            take(line.substr(std::min(line.find_first_not_of(blanks), line.size())));
        }
    } catch (const UsageError& mistake) {
        throw UsageError("{}:{}: {}", path, number, mistake.what());
    }
}

std::string_view next_word(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text.remove_prefix(std::min(text.find_first_not_of(blanks, word.size()), text.size()));
    return word;
}

std::optional<double> number_in(std::string_view word) {
    double value = 0;
    const char* end = word.data() + word.size();
    const auto [stop, failure] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value);
    return failure == std::errc{} && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace vidweir
