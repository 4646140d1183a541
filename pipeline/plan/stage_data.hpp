#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "pipeline/graph/graph.hpp"

namespace vidweir {

/// Floats in a line of the arena, and ints in one of the table.
constexpr int line_length = 16;

/// One entry of each band's record.
struct BandField {
    /// A schedule turns the rows of kept nodes into lines of its arena.
    enum class Kind : uint8_t { number, kept_read, kept_write };
    Kind kind = Kind::number;
    /// The node or the sheet.
    int subject = 0;
    /// A number or a row, for each band.
    std::vector<int32_t> values;

    bool operator==(const BandField&) const = default;
};

/// What a stage reads from the table, and the declarations that name it in the stage's code.
class StageData {
public:
    /// Each returns the name of a new variable.
    std::string integer(int32_t value);
    std::string lanes(float value);
    std::string band_number(const std::vector<float>& values, bool is_live = true);
    /// Each returns the name of a variable, which equal requests share.
    std::string declare(std::string_view type, const std::string& expression);
    std::string band_integer(std::vector<int32_t> values);
    std::string floats_row(BandField field);
    std::string plane_row(int plane, std::vector<int32_t> rows);

    /// Expressions: a frame plane's top and stride, a band's entry, and the start and length of a band's span.
    std::string plane(int plane);
    std::string band_entry(BandField field);
    std::array<std::string, 2> spans(const std::vector<Span>& spans);
    /// Adds fields side by side, and returns an expression for where they start.
    std::string band_run(const std::vector<BandField>& fields);
    /// The arguments that `weigh_columns` needs for the lanes from `column` on, up to its `pairing`.
    std::string column_weights(const Resampler& resampler, int lanes, const std::string& column);
    /// The same in fixed point, up to its `groups`.
    std::string column_windows(const Resampler& resampler, const std::string& column);

    [[nodiscard]] const std::string& declarations() const { return declarations_; }
    [[nodiscard]] const std::vector<BandField>& fields() const { return fields_; }
    /// The frame planes behind the stage's parameters `plane0`, `plane1` and so on.
    [[nodiscard]] const std::vector<int>& planes() const { return planes_; }
    /// The numbers for the whole frame, which must start on a line of the table.
    [[nodiscard]] std::vector<int32_t> fixed() const;

private:
    struct Run {
        size_t start_at = 0;
        std::vector<int32_t> values;
    };

    /// Empty the first time.
    std::string& column_pattern(const Resampler& resampler);
    std::string run(std::vector<int32_t> values);

    std::vector<int32_t> scalars_;
    std::vector<Run> runs_;
    std::vector<BandField> fields_;
    std::vector<int> planes_;
    std::vector<std::string> declared_;
    std::string declarations_;
    std::map<const Resampler*, std::string> column_patterns_;
};

}  // namespace vidweir
