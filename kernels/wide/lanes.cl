// Sixteen floats at a time. kernels/scalar/lanes.cl offers the same names.

#define LANES 16
typedef float Lane;
typedef float16 Lanes;
typedef int16 Integers;

UNALIGNED(Floats4, float, 4);

INLINE Lanes from_bits(Integers bits) {
    return as_float16(bits);
}
INLINE Lanes to_lanes(Integers value) {
    return CONVERT(value, Lanes);
}
INLINE float first_lane(Lanes value) {
    return value.s0;
}
INLINE Lanes columns_from(int x) {
    return (float)x + (Lanes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

INLINE Lanes lesser(Lanes a, Lanes b) {
    return a < b ? a : b;
}
INLINE Lanes greater(Lanes a, Lanes b) {
    return a > b ? a : b;
}
INLINE Lanes magnitude(Lanes value) {
    return from_bits(as_int16(value) & 0x7fffffff);
}
INLINE Lanes whole_part(Lanes value) {
    return to_lanes(CONVERT(value, Integers));
}

// PoCL 5 and 6 make no vectors of a loop over the lanes.
INLINE Lanes root(Lanes value) {
#ifdef __AVX__
    return (Lanes)(__builtin_ia32_sqrtps256(value.lo), __builtin_ia32_sqrtps256(value.hi));
#else
    return sqrt(value);
#endif
}

// These are to base 2, and good to a few parts in a million. Less than the least normal float counts as that. The
// polynomials are fitted at Chebyshev's nodes, and summed in pairs, since it is the longest chain of steps that costs.
INLINE Lanes logarithm(Lanes base) {
    // base = 2^octave * (1 + t), with t near 0.
    const Integers bits = as_int16(greater(base, FLT_MIN));
    const Integers octave = (bits - 0x3f3504f3) >> 23;
    const Lanes t = from_bits(bits - (octave << 23)) - 1.0f, t2 = t * t;
    const Lanes low = (1.44269652f - 0.721360179f * t) + t2 * (0.480613125f - 0.359524455f * t);
    const Lanes high = (0.296119557f - 0.267963871f * t) + t2 * 0.168186591f;
    return to_lanes(octave) + t * (low + t2 * t2 * high);
}

INLINE Lanes exponential(Lanes exponent) {
    const Lanes scaled = lesser(greater(exponent, -126.0f), 126.0f);
    // This sum leaves the nearest whole number in its low bits, with the bias of a float's exponent.
    const float shifter = 0x1.8p23f + 127;
    const Lanes whole = scaled + shifter;
    const Lanes t = scaled - (whole - shifter), t2 = t * t;
    const Lanes low = (1.0f + 0.693147181f * t) + t2 * (0.24022349f + 0.0555038101f * t);
    return (low + t2 * t2 * (0.00966636852f + 0.00133813025f * t)) * from_bits(as_int16(whole) << 23);
}

INLINE Lanes interleave_low(Lanes even, Lanes odd) {
    return SHUFFLE(even, odd, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
INLINE Lanes interleave_high(Lanes even, Lanes odd) {
    return SHUFFLE(even, odd, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}
INLINE Lanes even_lanes(Lanes low, Lanes high) {
    return (Lanes)(low.even, high.even);
}

INLINE Lanes odd_lanes(Lanes low, Lanes high) {
    return (Lanes)(low.odd, high.odd);
}

INLINE Lanes read_row(global const float* row, int x) {
    return *(global const Floats16*)(row + x);
}
INLINE void write_row(global float* row, int x, Lanes value) {
    *(global Floats16*)(row + x) = value;
}

// Four neighbouring taps for each of the lanes 0, 4, 8 and 12.
INLINE Lanes four_runs(global const float* row, global const int* firsts, int pairing) {
#define RUN(Floats, lane) *(global const Floats*)(row + firsts[lane])
    if (pairing != 0) {
        return (Lanes)(RUN(Floats8, 0), RUN(Floats8, 8));
    }
    return (Lanes)(RUN(Floats4, 0), RUN(Floats4, 4), RUN(Floats4, 8), RUN(Floats4, 12));
}

// Adds neighbouring lanes of `a`, then of `b`, within each group of four.
INLINE Lanes add_neighbours(Lanes a, Lanes b) {
    return SHUFFLE(a, b, 0, 2, 16, 18, 4, 6, 20, 22, 8, 10, 24, 26, 12, 14, 28, 30) +
           SHUFFLE(a, b, 1, 3, 17, 19, 5, 7, 21, 23, 9, 11, 25, 27, 13, 15, 29, 31);
}

INLINE Lanes weigh_runs(global const float* row, global const int* firsts, global const float* weights, int groups,
                        int pairing) {
    Lanes sum = four_runs(row, firsts, pairing) * read_row(weights, 0);
    for (int group = 1; group < groups; ++group) {
        sum += four_runs(row + 4 * group, firsts, pairing) * read_row(weights, 64 * group);
    }
    return sum;
}

// Each output's taps are neighbours in memory, so short reads and a transposing sum do what would else be gathers.
// pipeline/plan/column_taps.cpp writes the tables.
INLINE Lanes weigh_columns(global const float* row, global const int* firsts, global const float* weights, int groups,
                           int pairing, int width, int border) {
#define RUNS(lane) weigh_runs(row, firsts + lane, weights + 16 * lane, groups, pairing)
    const Lanes sums = add_neighbours(add_neighbours(RUNS(0), RUNS(1)), add_neighbours(RUNS(2), RUNS(3)));
    return pairing == 1 ? sums.s041526378c9daebf : pairing == 2 ? sums.s0145236789cdabef : sums;
}
