// Thirty-two 16-bit fixed-point numbers at a time, for plans that only weigh, compare, move and dither samples. The
// planner gives each value its binary point and folds that into the weights: see pipeline/plan/fixed_point.hpp.

#define LANES 32
typedef short Lane;
typedef short32 Lanes;
UNALIGNED(Shorts32, short, 32);

// x86 has instructions that the compiler does not find by itself. This applies one to all lanes.
#if defined(__AVX512BW__)
#define X86(name, Half, Whole, a, b) AS(__builtin_ia32_##name##512(AS(a, Whole), AS(b, Whole)), Lanes)
#elif defined(__AVX2__)
#define X86_HALF(name, Half, a, b) as_short16(__builtin_ia32_##name##256(AS(a, Half), AS(b, Half)))
#define X86(name, Half, Whole, a, b) (Lanes)(X86_HALF(name, Half, a.lo, b.lo), X86_HALF(name, Half, a.hi, b.hi))
#endif

// Keeps the compiler from merging the shuffles before this with those after it, which for AVX2 it does badly. It cannot
// see that this sign of 0 is 0. An empty `asm` would do too, but crashes PoCL 5.
INLINE Lanes settled(Lanes value) {
#if defined(X86) && !defined(__AVX512BW__)
    return value ^ X86(psignw, short16, short32, ((Lanes)0), ((Lanes)1));
#else
    return value;
#endif
}

INLINE int nearest_whole(float value) {
    return (int)(value + (value < 0 ? -0.5f : 0.5f));
}

// A constant may lie out of range as long as the finished sum does not, since sums wrap round.
INLINE Lanes splat(float value) {
    return (short)nearest_whole(value);
}

INLINE Lanes columns_from(int x) {
    return (short)x + (Lanes)(SIXTEEN(0, 1), SIXTEEN(16, 1));
}

INLINE Lanes lesser(Lanes a, Lanes b) {
    return __builtin_elementwise_min(a, b);
}

INLINE Lanes greater(Lanes a, Lanes b) {
    return __builtin_elementwise_max(a, b);
}

// The result has no bits after its point.
INLINE Lanes exceeds_level(Lanes value, Lanes level) {
    return -(value > level);
}

// As in floats.cl, for a code with six bits after its point. The phase is all fraction, so it wraps round by itself.
INLINE Lanes dithered(Lanes code, Lanes x, Lanes y) {
    const ushort32 phase = AS(x, ushort32) * (ushort)49471 + AS(y, ushort32) * (ushort)37345;
    return code + AS(phase >> (ushort)10, Lanes);
}

// a * b / 2^15, rounded.
INLINE Lanes times_fraction(Lanes a, Lanes b) {
#ifdef X86
    return X86(pmulhrsw, short16, short32, a, b);
#else
    VECTOR(int32, int, 32);
    return CONVERT((CONVERT(a, int32) * CONVERT(b, int32) + 0x4000) >> 15, Lanes);
#endif
}

// A weight that is known to lie between -1 and 1, which spares a multiplication.
INLINE short fractional(float weight) {
    return nearest_whole(weight * 32768);
}

INLINE __attribute__((overloadable)) Lanes weigh(Lanes value, short fraction) {
    return times_fraction(value, fraction);
}

INLINE __attribute__((overloadable)) Lanes weigh(Lanes value, float weight) {
    const int scaled = nearest_whole(weight * 32768);
    const short whole = scaled / 32768;
    const short fraction = scaled % 32768;
    if (__builtin_constant_p(fraction) && fraction == 0) {
        return value * whole;
    }
    return value * whole + times_fraction(value, fraction);
}

#define add_weighed(sum, value, weight) ((sum) + weigh(value, weight))

// The steps of a symmetric convolution. The sum has one more bit after its point than the values.
INLINE Lanes weigh_centre_tap(Lanes value, Lanes weight) {
    return times_fraction(value + value, weight);
}
INLINE Lanes add_tap_pair(Lanes sum, Lanes before, Lanes after, Lanes weight) {
    return sum + times_fraction(before + after, weight);
}

#define PAIRS(first) first, first + 32, first + 1, first + 33, first + 2, first + 34, first + 3, first + 35
INLINE Lanes interleave_low(Lanes even, Lanes odd) {
    return SHUFFLE(even, odd, PAIRS(0), PAIRS(4), PAIRS(8), PAIRS(12));
}
INLINE Lanes interleave_high(Lanes even, Lanes odd) {
    return SHUFFLE(even, odd, PAIRS(16), PAIRS(20), PAIRS(24), PAIRS(28));
}
INLINE Lanes even_lanes(Lanes low, Lanes high) {
    return SHUFFLE(low, high, SIXTEEN(0, 2), SIXTEEN(32, 2));
}

INLINE Lanes odd_lanes(Lanes low, Lanes high) {
    return SHUFFLE(low, high, SIXTEEN(1, 2), SIXTEEN(33, 2));
}

UNALIGNED(Shorts8, short, 8);
UNALIGNED(Shorts16, short, 16);
VECTOR(char32, char, 32);

// Two taps for each of eight outputs. Each four of them `pick` their pairs from one window of eight columns.
INLINE int8 weigh_pairs(global const short* low, global const short* high, short16 picks, short16 weights) {
    const short16 windows = (short16)(*(global const Shorts8*)low, *(global const Shorts8*)high);
#ifdef X86
    const short16 pairs = as_short16(__builtin_ia32_pshufb256(AS(windows, char32), AS(picks, char32)));
    return __builtin_ia32_pmaddwd256(pairs, weights);
#else
    short16 pairs;
    for (int lane = 0; lane < 16; ++lane) {
        pairs[lane] = windows[lane / 8 * 8 + (picks[lane] & 15) / 2];
    }
    const int16 products = CONVERT(pairs, int16) * CONVERT(weights, int16);
    return products.even + products.odd;
#endif
}

// The outputs 0 to 3 and 8 to 11, counted from that of `firsts[0]`.
INLINE int8 weigh_windows(global const short* row, global const int* firsts, global const Shorts16* table, int groups,
                          int bits) {
    int8 sum = 1 << (bits - 1);
#pragma unroll
    for (int group = 0; group < groups; ++group) {
        sum += weigh_pairs(row + firsts[0] + 2 * group, row + firsts[2] + 2 * group, table[0], table[1 + group]);
    }
    return sum >> bits;
}

INLINE short16 weigh_sixteen(global const short* row, global const int* firsts, global const Shorts16* table,
                             int groups, int bits) {
    const int8 a = weigh_windows(row, firsts, table, groups, bits);
    const int8 b = weigh_windows(row, firsts + 1, table + 1 + groups, groups, bits);
#ifdef X86
    return __builtin_ia32_packssdw256(a, b);
#else
    return CONVERT((int16)(a.lo, b.lo, a.hi, b.hi), short16);
#endif
}

// The weights have `bits` after their point. pipeline/plan/column_taps.cpp writes the tables.
INLINE Lanes weigh_columns(global const float* line, global const int* firsts, global const int* table, int groups,
                           int bits) {
#define HALF(index)                                              \
    weigh_sixteen((global const short*)line, firsts + 4 * index, \
                  (global const Shorts16*)table + 2 * index * (1 + groups), groups, bits)
    return (Lanes)(HALF(0), HALF(1));
}

INLINE Lanes read_row(global const float* row, int x) {
    return *(global const Shorts32*)((global const short*)row + x);
}
INLINE void write_row(global float* row, int x, Lanes value) {
    *(global Shorts32*)((global short*)row + x) = value;
}
