#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace vidweir {

/// Keeps keys in the order they were written, which is how people want to read them back.
using Json = nlohmann::ordered_json;

/// One row of the table that drives validation, help and the catalogue.
struct Parameter {
    /// `numbers` are rows of them; `source` is a file of kernel source.
    enum class Kind : uint8_t { number, integer, choice, text, boolean, colour, numbers, file, font, source };
    /// What changing it costs: nothing, a compilation when it leaves a band of values, or possibly one each time.
    enum class Change : uint8_t { live, banded, structural };

    std::string name;
    std::string summary;
    Kind kind = Kind::number;
    /// Null if leaving it out means something of its own, which the summary then says.
    Json fallback{};
    double minimum = 0;
    double maximum = 0;
    std::vector<std::string> choices{};
    Change change = Change::structural;
    /// What FFmpeg calls it, for suggestions.
    std::vector<std::string> known_as{};

    static Parameter number(std::string name, std::string summary, Json fallback, double minimum, double maximum,
                            Change change = Change::live);
    static Parameter integer(std::string name, std::string summary, Json fallback, int minimum, int maximum,
                             Change change = Change::structural);
    /// The first choice is the default.
    static Parameter choice(std::string name, std::string summary, std::vector<std::string> choices);
    static Parameter text(std::string name, std::string summary, Json fallback = {});
    static Parameter boolean(std::string name, std::string summary, bool fallback);
    static Parameter of_kind(Kind kind, std::string name, std::string summary, Json fallback = {});
    [[nodiscard]] Parameter changing(Change cost) const;
    [[nodiscard]] Parameter also(std::vector<std::string> names) const;

    [[nodiscard]] bool is_required() const { return kind == Kind::file || kind == Kind::source; }
    /// "a number from 0 to 8"
    [[nodiscard]] std::string allowed() const;
    /// The value that `text` in a chain stands for; the text itself if it is not of this kind.
    [[nodiscard]] Json from_text(const std::string& text) const;
    /// The value in its stored form. Throws a UsageError that starts with `path` if it is not allowed.
    [[nodiscard]] Json checked(const Json& value, const std::string& path) const;
    [[nodiscard]] Json describe() const;
    /// In JSON Schema.
    [[nodiscard]] Json schema() const;
};

/// If not, it names a family.
bool names_font_file(const std::string& font);

/// A user's value as an error message shows it: on one line, and cut short if it is long.
std::string shown(const Json& value);

}  // namespace vidweir
