#include "pipeline/filters/custom_file.hpp"

#include <boost/algorithm/string.hpp>
#include <regex>

#include "pipeline/filters/assets.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"
#include "pipeline/support/text_file.hpp"

namespace vidweir {
namespace {

constexpr size_t most_parameters = 32;
/// The standard library's patterns take stack in step with their text.
constexpr size_t longest_head = 2000;

std::vector<std::string> given_names(bool gives_rgb) {
    std::vector<std::string> names{"red", "green", "blue", "luma", "x", "y", "width", "height", "frame"};
    if (!gives_rgb) {
        names.insert(names.end(), {"value", "left", "right", "above", "below"});
    }
    return names;
}

/// `line` is what follows "// parameter".
Parameter read_parameter(std::string_view line, const std::vector<Parameter>& earlier) {
    static const std::regex word("[a-z][a-z0-9_]*");
    const std::string name(next_word(line).substr(0, 64));
    const std::array numbers{number_in(next_word(line)), number_in(next_word(line)), number_in(next_word(line))};
    const auto [fallback, least, most] = numbers;
    if (!std::regex_match(name, word) || !fallback || !least || !most || least > fallback || fallback > most ||
        std::max(-*least, *most) > 1e9) {
        throw UsageError("write '// parameter NAME DEFAULT LEAST MOST what it does', with a name in small letters");
    }
    std::vector<std::string> taken = given_names(false);
    taken.insert(taken.end(), {"id", "type", "enabled", "file", "reference_width", "reference_height"});
    taken.append_range(names_of(earlier));
    if (std::ranges::contains(taken, name) || earlier.size() == most_parameters) {
        throw UsageError("'{}' has a meaning already, or there are more than {} parameters", name, most_parameters);
    }
    return Parameter::number(name, std::string(line), *fallback, *least, *most);
}

/// `list` is what stands between the function's brackets.
void read_arguments(const std::string& list, CustomFile& file) {
    std::vector<std::string> known = given_names(file.gives_rgb);
    known.append_range(names_of(file.parameters));
    std::vector<std::string> items;
    boost::split(items, list, boost::is_any_of(","));
    for (const std::string& item : items) {
        static const std::regex argument(R"(\s*(?:const\s+)?Lanes\s+(\w+)\s*)");
        std::smatch parts;
        if (!std::regex_match(item, parts, argument)) {
            throw UsageError("each argument of the last function must be 'Lanes NAME'");
        }
        if (!std::ranges::contains(known, file.arguments.emplace_back(parts[1]))) {
            throw UsageError("nothing is known to give '{}'; {}", parts.str(1), suggest(parts.str(1), known));
        }
    }
}

}  // namespace

std::shared_ptr<const Asset> CustomFile::read(const std::string& path) {
    static const std::regex head(R"(INLINE\s+(\w+)\s+(\w+)\s*\(([^)]*)\))");
    const std::string text = read_text_file(path, 1);
    auto file = std::make_shared<CustomFile>();
    file->path = path;
    const std::string suffix = fmt::format("_{:x}", std::hash<std::string>{}(path + text) >> 32U);
    std::vector<std::string> functions;
    std::array<std::string, 2> last;
    int line_number = 0;
    int last_line = 1;
    std::string body;
    for_each_line(path, text, [&](std::string_view line) {
        ++line_number;
        body.append(line).append("\n");
        const std::string ahead =
            line.starts_with("INLINE") ? text.substr(line.data() - text.data(), longest_head) : "";
        if (std::smatch parts; std::regex_search(ahead, parts, head, std::regex_constants::match_continuous)) {
            functions.push_back(parts[2]);
            last = {parts[1], parts[3]};
            last_line = line_number;
        } else if (next_word(line) == "//" && next_word(line) == "parameter") {
            file->parameters.push_back(read_parameter(line, file->parameters));
        }
    });
    at_place(fmt::format("{}:{}", path, last_line), [&] {
        if ((last[0] != "Lanes" && last[0] != "Triple") || text.contains('\0')) {
            throw UsageError(
                "the file must be text whose last function is 'INLINE Lanes NAME(...)' or 'INLINE Triple NAME(...)'");
        }
        file->gives_rgb = last[0] == "Triple";
        read_arguments(last[1], *file);
    });
    std::string undone;
    for (const std::string& function : functions) {
        file->source += fmt::format("#define {0} {0}{1}\n", function, suffix);
        undone += fmt::format("\n#undef {}", function);
    }
    file->source += "\n" + body + undone;
    file->function = functions.back() + suffix;
    return file;
}

}  // namespace vidweir
