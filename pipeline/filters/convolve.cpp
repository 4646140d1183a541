#include <cmath>

#include "pipeline/filters/basics.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/spectra.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

constexpr int most_unrolled = 49;
/// About where two transforms cost less than the taps, on CPUs and GPUs alike.
constexpr int most_direct = 729;

/// The weight of the sample at each offset, from `first` on.
struct Taps {
    Rectangle window;
    std::vector<float> weights = std::vector<float>(static_cast<size_t>(window.size.width) * window.size.height);

    float& at(int dx, int dy) { return weights[(dy - window.y) * window.size.width + dx - window.x]; }
};

/// A weight that falls between two samples of a subsampled channel is shared between them.
Taps taps_of(const Json& rows, const Channel& channel) {
    const auto reach = [](int length, int spacing) {
        return Span{divide_down(length / 2 - length + 1, spacing), divide_up(length / 2, spacing) + 1};
    };
    const Size size{count_of(rows[0]), count_of(rows)};
    const Span across = reach(size.width, channel.x.spacing);
    const Span down = reach(size.height, channel.y.spacing);
    Taps taps{{across.begin, down.begin, {across.end - across.begin, down.end - down.begin}}};
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const int dx = size.width / 2 - x;
            const int dy = size.height / 2 - y;
            for (const int row : {divide_down(dy, channel.y.spacing), divide_up(dy, channel.y.spacing)}) {
                for (const int column : {divide_down(dx, channel.x.spacing), divide_up(dx, channel.x.spacing)}) {
                    taps.at(column, row) += rows[y][x].get<float>() / 4;
                }
            }
        }
    }
    return taps;
}

Signal weighed_in_spectrum(const Signal& signal, Taps taps) {
    const auto [left, top, size] = taps.window;
    return through_spectrum(signal, {size.width / 2 + 1, size.height / 2 + 1}, [&](const Field& field) {
        const Field weights(signal.graph(), field.size, true, Sheet::Kind::table);
        Sheet& sheet = signal.graph().sheet(weights.sheet);
        const size_t stride = sheet.row_bytes() / sizeof(float);
        std::vector<float> wrapped(stride * field.size.height);
        for (int dy = top; dy < top + size.height; ++dy) {
            for (int dx = left; dx < left + size.width; ++dx) {
                wrapped[inside(dy, field.size.height, Border::wrap) * stride +
                        inside(dx, field.size.width, Border::wrap)] +=
                    static_cast<float>(taps.at(dx, dy) / field.count());
            }
        }
        sheet.content = [cells = cells_of(wrapped)] { return cells; };
        weights.transform(false);
        run({fourier_file, "multiply_fields"}, field.grid, {}, {{field.sheet, weights.sheet}});
    });
}

Signal weighed(const Signal& signal, Taps taps) {
    if (count_of(taps.weights) > most_direct && std::min(taps.window.size.width, taps.window.size.height) > 1) {
        return weighed_in_spectrum(signal, std::move(taps));
    }
    const auto [node, gain, offset] = signal.scaled();
    const Signal source(signal.graph(), node);
    const auto [left, top, size] = taps.window;
    double total = 0;
    for (float& weight : taps.weights) {
        total += weight;
        weight *= static_cast<float>(gain);
    }
    Signal sum = source.live(offset * total);
    if (count_of(taps.weights) > most_unrolled) {
        const Size wider{source.size().width + size.width - 1, source.size().height + size.height - 1};
        const SheetId around = signal.graph().add_sheet({wider});
        store(source.region(left, top, wider, Border::reflect), around);
        return call({"filters/neighbourhoods.cl", "weigh_window"}, source, {sum},
                    {{around, table_of(signal.graph(), cells_of(taps.weights))}, {size.width, size.height}});
    }
    for (int dy = top; dy < top + size.height; ++dy) {
        for (int dx = left; dx < left + size.width; ++dx) {
            sum = call(basics::add_product, {sum, source.at(dx, dy), source.live(taps.at(dx, dy))});
        }
    }
    return sum;
}

/// The kernel, or the column and the row that stand for it.
std::vector<Json> kernels_of(const Filter& filter) {
    std::vector<Json> kernels;
    for (const std::string name : {"kernel", "column", "row"}) {
        if (filter.has(name)) {
            Json& rows = kernels.emplace_back(filter.values[name]);
            if (name != "kernel") {
                Json line = Json::array();
                for (const Json& number : rows.flatten()) {
                    line.push_back(name == "row" ? number : Json::array({number}));
                }
                rows = name == "row" ? Json::array({line}) : line;
            }
        }
    }
    return kernels;
}

void convolve(Picture& picture, const Filter& filter) {
    for (const Json& rows : kernels_of(filter)) {
        for (Channel& channel : picture.colours) {
            channel.signal = weighed(channel.signal, taps_of(rows, channel));
        }
    }
}

void check_convolve(const Filter& filter) {
    if (filter.has("kernel") == (filter.has("row") || filter.has("column"))) {
        throw UsageError("convolve needs either a kernel, such as '0 -1 0;-1 5 -1;0 -1 0', or a row and a column");
    }
}

}  // namespace

std::vector<FilterType> convolution_filters() {
    const auto numbers = [](const char* name, const char* summary) {
        return Parameter::of_kind(Parameter::Kind::numbers, name, summary).changing(Parameter::Change::banded);
    };
    return {
        {.name = "convolve",
         .summary =
             "Convolves each colour with a kernel, which is what a single bright pixel becomes. It is not normalised",
         .parameters = {numbers("kernel", "Its rows; the centre is at half its size, rounded down and counted from 0"),
                        numbers("row", "In place of a kernel: weights along each row"),
                        numbers("column", "The same along each column")},
         .apply = convolve,
         .example = "convolve='-2 -1 0;-1 1 1;0 1 2'",
         .known_as = {"convolution", "filter2d"},
         .check = check_convolve}};
}

}  // namespace vidweir
