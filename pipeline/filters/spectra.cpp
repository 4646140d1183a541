#include "pipeline/filters/spectra.hpp"

namespace vidweir {

bool is_smooth(int length) {
    for (const int factor : {2, 3, 5}) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

int fast_length(int least, bool must_be_even) {
    for (int length = std::max(2, least);; ++length) {
        // On a CPU, lengths with many factors of 2 crowd into a few sets of the cache.
        if (is_smooth(length) && (length % 2 == 0 || !must_be_even) && (length < 256 || length % 32 != 0)) {
            return length;
        }
    }
}

Field::Field(Graph& graph, Size size, bool is_real, Sheet::Kind kind)
    : size(size),
      is_real(is_real),
      grid(graph, {is_real ? size.width / 2 + 1 : size.width, size.height}, 0),
      sheet(graph.add_sheet({{2 * grid.size().width, size.height}, Sample::single, kind})) {}

void Field::transform(bool is_inverse) const {
    grid.graph().add(operation::Transform{sheet, is_real, is_inverse}, {}, size);
}

Signal Field::frequency(Axis axis, int spacing) const {
    const double length = along(size, axis);
    return call({fourier_file, "frequency_at"},
                {grid.coordinate(axis), grid.live(length), grid.live(1 / (length * spacing))});
}

Signal through_spectrum(const Signal& signal, Size reach, const std::function<void(const Field&)>& change) {
    const Size size = signal.size();
    // A mirrored picture repeats after twice its size, so that much serves any reach.
    const auto padded = [&](Axis axis) {
        return std::min(
            2 * along(size, axis),
            fast_length(along(size, axis) + 2 * std::min(along(reach, axis), along(size, axis)), axis == Axis::x));
    };
    const Field field(signal.graph(), {padded(Axis::x), padded(Axis::y)}, true);
    const int left = divide_up(field.size.width - size.width, 2);
    const int top = divide_up(field.size.height - size.height, 2);
    store(signal.region(-left, -top, signal.graph().sheet(field.sheet).size, Border::reflect), field.sheet);
    field.transform(false);
    change(field);
    field.transform(true);
    return load(signal.graph(), field.sheet).region(left, top, size);
}

}  // namespace vidweir
