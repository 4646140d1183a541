#include "pipeline/support/text_file.hpp"

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>

#include "pipeline/support/error.hpp"

namespace vidweir {

std::string read_file(const std::filesystem::path& path, size_t most_mebibytes) {
    const File file(fopen(path.c_str(), "rbe"));
    std::string content;
    std::array<char, 65536> block{};
    for (size_t count = 0; file && (count = fread(block.data(), 1, block.size(), file.get())) > 0;) {
        if (content.append(block.data(), count).size() > most_mebibytes << 20U) {
            throw UsageError("'{}' is too large; the limit for such a file is {} MiB", path.string(), most_mebibytes);
        }
    }
    if (!file || ferror(file.get()) != 0) {
        throw UsageError("cannot read '{}': {}; check the name", path.string(), std::strerror(errno));
    }
    return content;
}

std::string read_text_file(const std::filesystem::path& path, size_t most_mebibytes) {
    std::string text = read_file(path, most_mebibytes);
    const bool is_big_endian = text.starts_with("\xFE\xFF");
    if (!is_big_endian && !text.starts_with("\xFF\xFE")) {
        return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
    }
    std::u16string units;
    for (size_t at = 2; at + 1 < text.size(); at += 2) {
        const auto byte = [&](bool second) { return static_cast<uint8_t>(text[at + (second ? 1 : 0)]); };
        units += static_cast<char16_t>(byte(!is_big_endian) << 8U | byte(is_big_endian));
    }
    return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace vidweir
