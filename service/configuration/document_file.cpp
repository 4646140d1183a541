#include "service/configuration/document_file.hpp"

#include <unistd.h>

#include <boost/locale/encoding_utf.hpp>
#include <cstring>

#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<FILE, int (*)(FILE*)>;

constexpr size_t largest_file = size_t{4} << 20U;

std::string read_file(const fs::path& path) {
    const File file(fopen(path.c_str(), "rbe"), fclose);
    std::string content(largest_file + 1, '\0');
    content.resize(file ? fread(content.data(), 1, content.size(), file.get()) : 0);
    if (!file || ferror(file.get()) != 0) {
        throw UsageError("cannot read '{}': {}; check the name", path.string(), std::strerror(errno));
    }
    if (content.size() > largest_file) {
        throw UsageError("'{}' is over 4 MiB, which is too large for a configuration", path.string());
    }
    return content;
}

/// A new file is for its owner alone, since it may hold passwords.
void replace_file(const fs::path& path, const std::string& content, const fs::path& like) {
    std::string draft = path.string() + ".XXXXXX";
    const File file(fdopen(mkstemp(draft.data()), "wb"), fclose);
    std::error_code ignored;
    if (file && fs::exists(like, ignored)) {
        fs::permissions(draft, fs::status(like).permissions(), ignored);
    }
    if (!file || fwrite(content.data(), 1, content.size(), file.get()) != content.size() || fflush(file.get()) != 0 ||
        fsync(fileno(file.get())) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
        const std::string reason = file ? std::strerror(errno) : "its folder cannot be written";
        fs::remove(draft, ignored);
        throw Error("cannot write '{}': {}; the configuration is as it was", path.string(), reason);
    }
}

}  // namespace

Json load_document(const fs::path& file) {
    std::string text = read_file(file);
    const bool is_big_endian = text.starts_with("\xFE\xFF");
    if (is_big_endian || text.starts_with("\xFF\xFE")) {
        std::u16string units;
        for (size_t at = 2; at + 1 < text.size(); at += 2) {
            const auto byte = [&](bool second) { return static_cast<uint8_t>(text[at + (second ? 1 : 0)]); };
            units += static_cast<char16_t>(byte(!is_big_endian) << 8U | byte(is_big_endian));
        }
        text = boost::locale::conv::utf_to_utf<char>(units);
    }
    return at_place(file.string(), [&] { return parse_json(text); });
}

void save_document(const Json& document, const fs::path& file) {
    const fs::path place = fs::weakly_canonical(file);
    if (fs::exists(place)) {
        replace_file(file.string() + ".bak", read_file(place), place);
    }
    replace_file(place, document.dump(2) + "\n", place);
}

}  // namespace vidweir
