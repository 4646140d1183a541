typedef struct {
    Lanes real;
    Lanes imaginary;
} Complex;

INLINE Complex complex_of(Lanes real, Lanes imaginary) {
    const Complex number = {real, imaginary};
    return number;
}

INLINE Complex read_complex(Sheet field, int x, int y) {
    global const float* const row = floats_in(field, y) + 2 * x;
    return complex_of(even_lanes(read_row(row, 0), read_row(row, LANES)),
                      odd_lanes(read_row(row, 0), read_row(row, LANES)));
}

INLINE void write_complex(Sheet field, Place at, Lanes real, Lanes imaginary) {
    write_row(floats_in(field, at.y), 2 * at.x, interleave_low(real, imaginary));
    write_row(floats_in(field, at.y), 2 * at.x + LANES, interleave_high(real, imaginary));
}

INLINE void multiply(Sheet field, Place at, Lanes real, Lanes imaginary) {
    const Complex own = read_complex(field, at.x, at.y);
    write_complex(field, at, own.real * real - own.imaginary * imaginary, own.real * imaginary + own.imaginary * real);
}

INLINE Lanes frequency_at(Lanes index, Lanes length, Lanes step) {
    return (2.0f * index > length ? index - length : index) * step;
}

INLINE void begin_field(Lanes value, Lanes factor, Sheet field, Place at) {
    write_complex(field, at, value * factor, 0.0f);
}

INLINE void weigh_field(Lanes weight, Lanes factor, Sheet field, Place at) {
    const Complex own = read_complex(field, at.x, at.y);
    write_complex(field, at, own.real * (weight * factor), own.imaginary * (weight * factor));
}

// By the conjugate, since the other field holds the weight at each offset.
INLINE void multiply_fields(Sheet field, Sheet weights, Place at) {
    const Complex weight = read_complex(weights, at.x, at.y);
    multiply(field, at, weight.real, -weight.imaginary);
}

INLINE Lanes gaussian_weight(Lanes u, Lanes v, Lanes sigma) {
    return exponential((u * u + v * v) * sigma * sigma * (-2 * M_PI_F * M_PI_F * M_LOG2E_F));
}

// `narrowness` is one over the square of the edge.
INLINE Lanes butterworth(Lanes u, Lanes v, Lanes narrowness, Lanes order) {
    return 1.0f / (1.0f + power((u * u + v * v) * narrowness, order));
}

INLINE Lanes intensity_in(Sheet field, Place at) {
    const Complex own = read_complex(field, at.x, at.y);
    return own.real * own.real + own.imaginary * own.imaginary;
}

INLINE Lanes log_magnitude(Lanes intensity, Lanes factor) {
    return logarithm(1.0f + root(intensity)) * factor;
}

// Zero frequency goes from the corner to the middle. Columns that the sheet lacks are those opposite, upside down.
INLINE Lanes centred_spectrum(Sheet levels, int width, int height, Place at) {
    const int y = (at.y + height - height / 2) % height;
    const int start = at.x - width / 2;
    if (start >= 0) {
        return run_of(levels, start, y);
    }
    const Lanes x = columns_from(start);
    const Lanes row = (float)y;
    return levels.width == width
               ? interpolated(levels, x < 0.0f ? x + (float)width : x, row)
               : interpolated(levels, x < 0.0f ? -x : x, x < 0.0f ? (Lanes)((float)((height - y) % height)) : row);
}

INLINE Lanes amplitude_of(Lanes luma) {
    return root(clamped(luma, 0.0f, 4.0f));
}

// The same phases for every frame, so that a still picture has a still hologram.
INLINE void scatter_phases(Lanes amplitude, Sheet field, Place at) {
    Unsigned bits = unsigned_of(to_integers(columns_from(at.x)) + (at.y << 14) + 1) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x9e3779b1u;
    const Triple phase = unit_vector(to_lanes(signed_of(bits >> 8)) * 0x1p-24f);
    write_complex(field, at, amplitude * phase.first, amplitude * phase.second);
}

INLINE void set_amplitude(Lanes amplitude, Sheet field, Place at) {
    const Complex own = read_complex(field, at.x, at.y);
    const Lanes size = root(own.real * own.real + own.imaginary * own.imaginary);
    const Lanes factor = amplitude / greater(size, 1e-15f);
    write_complex(field, at, size > 1e-15f ? own.real * factor : amplitude, own.imaginary * factor);
}

INLINE void note_phases(Sheet phases, Sheet field, Place at) {
    const Complex own = read_complex(field, at.x, at.y);
    write_row(floats_in(phases, at.y), at.x, angle_of(own.real, own.imaginary) * (0.5f * M_1_PI_F) + 0.5f);
}

INLINE void compare_amplitudes(Lanes target, Lanes intensity, Lanes share, Sheet census, Place at) {
    add_to(census, 0, at, to_integers(target * target * 0x1p18f + 0.5f));
    add_to(census, 1, at, to_integers(target * root(intensity * share) * 0x1p14f + 0.5f));
}

// The distance between the target's amplitudes and the far field's, both scaled to a length of 1; and the factor that
// gives the far field the target's energy.
INLINE void settle_error(Lanes positions, Sheet result, Sheet folded, Place at) {
    const float count = first_lane(positions);
    const float energy = summary_of(folded, 0).sum * 0x1p-18f, overlap = summary_of(folded, 1).sum * 0x1p-14f;
    floats_in(result, 0)[0] = energy > 0 ? sqrt(fmax(0.0f, 2 - 2 * overlap / sqrt(count * energy))) : 0;
    floats_in(result, 0)[1] = energy / count / count;
}

INLINE Lanes replayed(Lanes intensity, Sheet result, Place at) {
    return intensity * floats_in(result, 0)[1];
}

INLINE void sum_edge(Lanes amplitude, Sheet census, int height, Place at) {
    const Integers column = to_integers(columns_from(at.x));
    const Integers is_edge = at.y == 0 || at.y == height - 1 ? column >= 0 : column == 0 || column == at.width - 1;
    if (any_lane(is_edge)) {
        add_to(census, 0, at, is_edge ? to_integers(amplitude * 0x1p18f) : (Integers)0);
        add_to(census, 1, at, is_edge ? (Integers)1 : (Integers)0);
    }
}

INLINE void settle_ground(Sheet ground, Sheet folded, Place at) {
    floats_in(ground, 0)[0] = summary_of(folded, 0).sum * 0x1p-18f / summary_of(folded, 1).sum;
}

INLINE Lanes ground_level(Sheet ground, Place at) {
    return floats_in(ground, 0)[0];
}

// 1 on the picture, and smoothly down to 0 across the margin.
INLINE Lanes taper(Lanes position, Lanes margin, Lanes length) {
    const Lanes share = clamped(lesser(position, 2.0f * margin + length - 1.0f - position) / margin, 0.0f, 1.0f);
    return share * share * (3.0f - 2.0f * share);
}

// Lengths are in pixels. The phase that all waves gain alike is left out, which leaves the rest within a float's
// precision. Waves that are finer than the light die away.
INLINE void advance_waves(Lanes u, Lanes v, Lanes wavelength, Lanes distance, Lanes factor, Sheet field, Place at) {
    const Lanes sine_squared = (u * u + v * v) * wavelength * wavelength;
    const Lanes cosine = root(magnitude(1.0f - sine_squared));
    const Lanes waves = distance / wavelength;
    const Triple phase = unit_vector(sine_squared < 1.0f ? -waves * sine_squared / (1.0f + cosine) : -waves);
    const Lanes kept =
        sine_squared < 1.0f ? factor : factor * exponential(magnitude(waves) * cosine * (-2 * M_PI_F * M_LOG2E_F));
    multiply(field, at, phase.first * kept, phase.second * kept);
}

INLINE Lanes intensity_on_ground(Sheet field, Sheet ground, int left, int top, Place at) {
    const Complex own = read_complex(field, at.x + left, at.y + top);
    const Lanes real = own.real + floats_in(ground, 0)[0];
    return real * real + own.imaginary * own.imaginary;
}
