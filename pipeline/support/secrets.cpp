#include "pipeline/support/secrets.hpp"

#include <algorithm>

namespace vidweir {
namespace {

constexpr std::string_view stars = "***";

/// `rest` is what follows "://".
std::string masked_address(std::string_view scheme, std::string_view rest) {
    std::string shown;
    // People type '/', '?' and '@' in passwords without escaping them, so all before the last '@' counts.
    if (const size_t at = rest.rfind('@'); at != std::string_view::npos && at > 0) {
        shown = std::string(stars) + "@";
        rest.remove_prefix(at + 1);
    }
    size_t end = std::min(rest.find('?'), rest.size());
    if (const size_t slash = rest.substr(0, end).rfind('/');
        scheme.starts_with("rtmp") && slash != std::string_view::npos) {
        end = slash;
    }
    return shown.append(rest.substr(0, end + 1)).append(end + 1 < rest.size() ? stars : "");
}

}  // namespace

std::string masked(std::string_view text) {
    std::string shown;
    for (size_t mark = text.find("://"); mark != std::string_view::npos; mark = text.find("://")) {
        const size_t start = text.substr(0, mark).find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1;
        const size_t word_end = std::min(text.find_first_of(" \n", mark), text.size());
        const size_t end = std::max(mark + 3, text.substr(0, word_end).find_last_not_of("'\":;,)") + 1);
        shown.append(text.substr(0, mark + 3));
        shown += masked_address(text.substr(start, mark - start), text.substr(mark + 3, end - mark - 3));
        text.remove_prefix(end);
    }
    return shown.append(text);
}

}  // namespace vidweir
