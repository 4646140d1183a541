#include "service/configuration/document_file.hpp"

#include <unistd.h>

#include <cstring>

#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/text_file.hpp"

namespace vidweir {
namespace {

namespace fs = std::filesystem;
constexpr size_t most_mebibytes = 4;

/// A new file is for its owner alone, since it may hold passwords.
void replace_file(const fs::path& path, const std::string& content, const fs::path& like) {
    std::string draft = path.string() + ".XXXXXX";
    const File file(fdopen(mkstemp(draft.data()), "wb"));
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
    const std::string text = read_text_file(file, most_mebibytes);
    return at_place(file.string(), [&] { return parse_json(text); });
}

void save_document(const Json& document, const fs::path& file) {
    const fs::path place = fs::weakly_canonical(file);
    if (fs::exists(place)) {
        replace_file(file.string() + ".bak", read_file(place, most_mebibytes), place);
    }
    replace_file(place, document.dump(2) + "\n", place);
}

}  // namespace vidweir
