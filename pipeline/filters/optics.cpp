#include <cmath>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/spectra.hpp"

namespace vidweir {
namespace {

Snippet snippet(std::string_view function) {
    return {fourier_file, function};
}

/// A side of one pixel cannot be transformed, so it is taken twice.
Size transformable(Size size) {
    return {std::max(2, size.width), std::max(2, size.height)};
}

/// A transform has zero frequency in its corner, and the picture of `size` has it in the middle.
Signal centred(const Signal& transform, Size size) {
    return transform.region(-size.width / 2, -size.height / 2, size, Border::wrap);
}

/// The squared magnitudes. Nothing may write the field after this.
Signal intensity_of(const Field& field) {
    return call(snippet("intensity_in"), field.grid, {}, {{field.sheet}});
}

void spectrum(Picture& picture, const Filter& /*filter*/) {
    const Size size = picture.size();
    // Half of a real picture's spectrum mirrors the other.
    const Field field(picture.graph(), transformable(size), size.width % 2 == 0);
    const double count = 1.0 * size.width * size.height;
    const Signal luma = picture.luma().region(0, 0, field.size);
    if (field.is_real) {
        store(luma * (count / field.count()), field.sheet);
    } else {
        run(snippet("begin_field"), field.grid, {luma, field.grid.live(count / field.count())}, {{field.sheet}});
    }
    field.transform(false);
    const Stored shown =
        in_memory(call(snippet("log_magnitude"), {intensity_of(field), field.grid.live(1 / std::log2(1 + count))}));
    picture.become_grey(shown.decode(
        call(snippet("centred_spectrum"), picture.luma(), {}, {{shown.sheet}, {size.width, size.height}})));
}

void hologram(Picture& picture, const Filter& filter) {
    Graph& graph = picture.graph();
    const Size size = picture.size();
    const Field field(graph, transformable(size), false);
    const Signal& grid = field.grid;
    const Signal target = call(snippet("amplitude_of"),
                               {picture.luma().region(size.width / 2, size.height / 2, field.size, Border::wrap)})
                              .across_passes();
    const SheetId phases = graph.add_sheet({field.size});
    run(snippet("scatter_phases"), grid, {target}, {{field.sheet}});
    for (int left = filter.integer("iterations") - 1; left >= 0; --left) {
        field.transform(true);
        run(snippet("set_amplitude"), grid, {grid.constant(1)}, {{field.sheet}});
        if (left == 0) {
            run(snippet("note_phases"), grid, {}, {{phases, field.sheet}});
        }
        field.transform(false);
        if (left > 0) {
            run(snippet("set_amplitude"), grid, {target}, {{field.sheet}});
        }
    }
    const Census census(graph, field.size, 2);
    run(snippet("compare_amplitudes"), grid, {target, intensity_of(field), grid.live(1 / field.count())},
        {{census.rows}});
    const SheetId result = graph.add_sheet({{2, 1}, Sample::single, Sheet::Kind::lasting});
    const Signal once(graph, {1, 1}, 0);
    run(snippet("settle_error"), once, {once.live(field.count())}, {{result, census.fold()}});
    picture.measured = result;
    picture.become_grey(filter.text("view") == "phase"
                            ? load(graph, phases).region(0, 0, size)
                            : centred(call(snippet("replayed"), grid, {intensity_of(field)}, {{result}}), size));
}

void propagate(Picture& picture, const Filter& filter) {
    constexpr int least_margin = 64;
    Graph& graph = picture.graph();
    const Size size = picture.size();
    const Field field(
        graph, {fast_length(size.width + 2 * least_margin, false), fast_length(size.height + 2 * least_margin, false)},
        false);
    const Signal& grid = field.grid;
    const Size margin{(field.size.width - size.width) / 2, (field.size.height - size.height) / 2};

    // Light at the level of the picture's edge passes as a plain wave. Only what differs from it needs tapering.
    const Signal amplitude = call(snippet("amplitude_of"), {picture.luma()}).across_passes();
    const Census census(graph, size, 2);
    run(snippet("sum_edge"), amplitude, {amplitude}, {{census.rows}, {size.height}});
    const SheetId ground = graph.add_sheet({{1, 1}, Sample::single, Sheet::Kind::lasting});
    run(snippet("settle_ground"), {graph, {1, 1}, 0}, {}, {{ground, census.fold()}});
    const Signal level = call(snippet("ground_level"), grid, {}, {{ground}});

    const auto taper = [&](Axis axis) {
        return call(snippet("taper"),
                    {grid.coordinate(axis), grid.live(along(margin, axis)), grid.live(along(size, axis))});
    };
    const int steps = filter.integer("steps");
    const double pitch = filter.number("pitch");
    run(snippet("begin_field"), grid,
        {amplitude.region(-margin.width, -margin.height, field.size, Border::nearest) - level, grid.constant(1)},
        {{field.sheet}});
    for (int step = 0; step < steps; ++step) {
        run(snippet("weigh_field"), grid, {taper(Axis::x), taper(Axis::y)}, {{field.sheet}});
        field.transform(false);
        run(snippet("advance_waves"), grid,
            {field.frequency(Axis::x), field.frequency(Axis::y), grid.live(filter.number("wavelength") / pitch),
             grid.live(filter.number("distance") / pitch / steps), grid.live(1 / field.count())},
            {{field.sheet}});
        field.transform(true);
    }
    picture.become_grey(call(snippet("intensity_on_ground"), picture.luma(), {},
                             {{field.sheet, ground}, {margin.width, margin.height}}));
}

}  // namespace

std::vector<FilterType> optics_filters() {
    return {
        {.name = "spectrum",
         .summary = "The logarithm of the magnitude of luma's Fourier transform, with zero frequency in the centre",
         .parameters = {},
         .apply = spectrum},
        {.name = "hologram",
         .summary = "Finds, by Gerchberg and Saxton's way, phases whose far field looks like the frame. Reports the "
                    "error that remains",
         .parameters = {Parameter::integer("iterations", "More leave less error", 20, 1, 200),
                        Parameter::choice("view", "The phases, with black to white as one turn, or their far field",
                                          {"phase", "replay"})},
         .apply = hologram,
         .example = "hologram=10:replay",
         .report = [](std::span<const float> numbers) { return Json{{"error", numbers[0]}}; }},
        {.name = "propagate",
         .summary = "Takes luma as the intensity of coherent light, and shows it further on; this refocuses an in-line "
                    "hologram",
         .parameters = {Parameter::number("distance",
                                          "In metres, or any unit that all three share; below 0 is backwards", 0.001,
                                          -1e9, 1e9),
                        Parameter::number("wavelength", "Of the light", 532e-9, 1e-12, 1e6),
                        Parameter::number("pitch", "From one pixel to the next", 3.45e-6, 1e-12, 1e6),
                        Parameter::integer(
                            "steps",
                            "Light that spreads more than 64 pixels in one step comes back in at the other side", 1, 1,
                            100)},
         .apply = propagate,
         .example = "propagate=0.002"},
    };
}

}  // namespace vidweir
