#include "pipeline/filters/chain_text.hpp"

#include <cctype>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

class Scanner {
public:
    explicit Scanner(std::string_view text) : rest_(text) {}

    bool take(char expected) {
        const bool found = rest_.starts_with(expected);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    /// The text up to the next bare `stop`, without quotes, escapes, or bare space round it.
    std::string word(std::string_view stops) {
        std::string word;
        size_t solid = 0;
        while (!rest_.empty() && !stops.contains(rest_.front())) {
            const char letter = next();
            if (letter == '\'' || letter == '"') {
                const size_t end = rest_.find(letter);
                if (end == std::string_view::npos) {
                    throw UsageError("a quote ({}) is never closed; close it, or put a backslash before it", letter);
                }
                word += rest_.substr(0, end);
                rest_.remove_prefix(end + 1);
            } else if (std::isspace(static_cast<unsigned char>(letter)) != 0) {
                word.append(word.empty() ? 0 : 1, letter);
                continue;
            } else {
                word += letter == '\\' && !rest_.empty() ? next() : letter;
            }
            solid = word.size();
        }
        return word.substr(0, solid);
    }

private:
    char next() {
        const char letter = rest_.front();
        rest_.remove_prefix(1);
        return letter;
    }

    std::string_view rest_;
};

void read_values(Scanner& scanner, const FilterType& type, Json& filter) {
    size_t position = 0;
    do {
        std::string key = scanner.word("=:,");
        std::string text;
        if (scanner.take('=')) {
            text = scanner.word(":,");
        } else if (position < type.parameters.size()) {
            text = std::exchange(key, type.parameters[position++].name);
        } else {
            throw UsageError("{} takes at most {} values, so {} is one too many; see 'vidweir filters {}'", type.name,
                             type.parameters.size(), shown(key), type.name);
        }
        Json value = value_from_text(type, key, text);
        if (!filter.emplace(key, std::move(value)).second) {
            throw UsageError("{} is given '{}' twice; remove one", type.name, key);
        }
    } while (scanner.take(':'));
}

}  // namespace

Json value_from_text(const FilterType& type, const std::string& key, const std::string& text) {
    if (key == "enabled" && (text == "true" || text == "false")) {
        return text == "true";
    }
    if (has_open_parameters(type) && key != "id" && key != "file") {
        return Parameter{}.from_text(text);
    }
    return key == "id" || key == "enabled" ? Json(text) : parameter_of(type, key).from_text(text);
}

Json parse_chain_text(std::string_view text) {
    Scanner scanner(text);
    Json list = Json::array();
    do {
        const std::string name = scanner.word("=,");
        const bool has_values = scanner.take('=');
        if (name.empty() && !has_values) {
            continue;
        }
        const FilterType& type = filter_type(name);
        list.push_back({{"type", name}});
        if (has_values) {
            read_values(scanner, type, list.back());
        }
    } while (list.size() <= max_chain_length && scanner.take(','));
    return list;
}

}  // namespace vidweir
