#pragma once

#include "pipeline/graph/memory.hpp"

namespace vidweir {

constexpr std::string_view fourier_file = "filters/fourier.cl";

/// Whether it has no prime factor above 5.
bool is_smooth(int length);

/// The least length from `least` up that transforms quickly.
int fast_length(int least, bool must_be_even);

/// Complex numbers in memory, each real part followed by its imaginary part.
struct Field {
    /// If `is_real`, it starts as real numbers, and its transform has the columns up to the middle one only.
    Field(Graph& graph, Size size, bool is_real, Sheet::Kind kind = Sheet::Kind::scratch);

    /// Neither direction divides by the size.
    void transform(bool is_inverse) const;
    /// Along an axis, at each place of the transform, in cycles for every `spacing` samples.
    [[nodiscard]] Signal frequency(Axis axis, int spacing = 1) const;
    [[nodiscard]] double count() const { return 1.0 * size.width * size.height; }

    Size size;
    bool is_real;
    /// A position for each complex number.
    Signal grid;
    SheetId sheet;
};

/// Mirrors the signal by at least `reach` on every side, has `change` work on its transform, and transforms that back.
/// `change` must also divide by the field's count.
Signal through_spectrum(const Signal& signal, Size reach, const std::function<void(const Field&)>& change);

}  // namespace vidweir
