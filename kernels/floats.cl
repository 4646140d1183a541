// Built on either kind of float lanes.

INLINE Lanes splat(float value) {
    return value;
}
INLINE Lanes weigh(Lanes value, float weight) {
    return value * weight;
}
INLINE Lanes add_weighed(Lanes sum, Lanes value, float weight) {
    return value * weight + sum;
}

// The steps of a symmetric convolution.
INLINE Lanes weigh_centre_tap(Lanes value, Lanes weight) {
    return value * weight;
}
INLINE Lanes add_tap_pair(Lanes sum, Lanes before, Lanes after, Lanes weight) {
    return sum + (before + after) * weight;
}

INLINE Lanes exceeds_level(Lanes value, Lanes level) {
    return value > level ? (Lanes)1.0f : (Lanes)0.0f;
}

// Adds from 0 to 1, spread evenly over any small patch: the plastic number's low-discrepancy sequence. It stops short
// of both ends, so that exact codes such as black stay as they are.
INLINE Lanes dithered(Lanes code, Lanes x, Lanes y) {
    const Lanes phase = x * 0.75487767f + y * 0.56984029f;
    return code + ((phase - whole_part(phase)) * 0.98f + 0.01f);
}

INLINE Lanes power(Lanes base, Lanes exponent) {
    return exponential(logarithm(base) * exponent);
}

// Kernels are compiled for finite numbers, so floats from a file are vetted while they are still bits: NaN becomes 0,
// and nothing is larger than the largest half.
INLINE Lanes finite_single(Integers bits) {
    const Integers size = bits & 0x7fffffff;
    const Integers largest = 0x477fe000;
    return from_bits(size > 0x7f800000 ? (Integers)0 : (bits ^ size) | (size < largest ? size : largest));
}

INLINE Lanes finite_half(Integers bits) {
    const Integers size = bits & 0x7fff;
    const Integers widened = (size << 13) + (size >= 0x7c00 ? (Integers)(224 << 23) : (Integers)(112 << 23));
    const Lanes value = size < 0x400 ? to_lanes(size) * 0x1p-24f : finite_single(widened);
    return bits != size ? -value : value;
}

// A long run of kept rows. `taps` holds a line and a weight for each, in `groups` of four.
INLINE Lanes weigh_rows(global float* kept, global const int* taps, int groups, int x) {
    Lanes a = 0, b = 0, c = 0, d = 0;
    for (global const int* end = taps + 8 * groups; taps < end; taps += 8) {
        a += read_row(line_at(kept, taps[0]), x) * as_float(taps[1]);
        b += read_row(line_at(kept, taps[2]), x) * as_float(taps[3]);
        c += read_row(line_at(kept, taps[4]), x) * as_float(taps[5]);
        d += read_row(line_at(kept, taps[6]), x) * as_float(taps[7]);
    }
    return (a + b) + (c + d);
}
