// Thirty-two 16-bit fixed-point numbers at a time, for plans that only weigh, compare and move bytes. The planner gives
// each value its binary point and folds that into the weights: see pipeline/plan/fixed_point.hpp.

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

// Keeps the compiler from merging the shuffles before this with those after it, which for AVX2 it does badly.
INLINE Lanes settled(Lanes value) {
#if defined(X86) && !defined(__AVX512BW__)
    short16 low = value.lo, high = value.hi;
    __asm__("" : "+x"(low));
    __asm__("" : "+x"(high));
    return (Lanes)(low, high);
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

INLINE Lanes lesser(Lanes a, Lanes b) {
    return __builtin_elementwise_min(a, b);
}

INLINE Lanes greater(Lanes a, Lanes b) {
    return __builtin_elementwise_max(a, b);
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

INLINE Lanes weigh(Lanes value, float weight) {
    const int scaled = nearest_whole(weight * 32768);
    const short whole = scaled / 32768;
    const short fraction = scaled % 32768;
    if (__builtin_constant_p(fraction) && fraction == 0) {
        return value * whole;
    }
    return value * whole + times_fraction(value, fraction);
}

INLINE Lanes add_weighed(Lanes sum, Lanes value, float weight) {
    return sum + weigh(value, weight);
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

INLINE Lanes read_row(global const float* row, int x) {
    return *(global const Shorts32*)((global const short*)row + x);
}
INLINE void write_row(global float* row, int x, Lanes value) {
    *(global Shorts32*)((global short*)row + x) = value;
}
