#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

/// A typeface, and others for the letters that it lacks. Safe across threads.
class Font : public Asset {
public:
    /// A family or a file. Throws a UsageError if there is no such font.
    static std::shared_ptr<const Asset> named(const std::string& name);

    explicit Font(const std::string& name);
    ~Font() override;
    Font(const Font&) = delete;
    Font& operator=(const Font&) = delete;

    struct Glyph {
        Rectangle box;
        std::vector<uint8_t> coverage;
    };

    /// One line of text, shaped and in the order in which it is seen.
    struct Line {
        struct Mark {
            std::shared_ptr<const Glyph> glyph;
            /// Of the glyph's top left corner, from the line's.
            int x = 0;
            int y = 0;
        };
        Size size;
        std::vector<Mark> marks{};
    };

    /// `size` is the height of an em in pixels. Glyphs are drawn once and kept.
    [[nodiscard]] Line set(std::string_view text, int size) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vidweir
