// Whole numbers in memory, and reads from scattered places. kernels/scalar/cells.cl offers the same names.

UNALIGNED(Integers16, int, 16);
typedef int __attribute__((aligned(1))) LooseInt;
typedef long __attribute__((aligned(1))) LooseLong;

INLINE Integers bits_of(Lanes value) {
    return as_int16(value);
}

INLINE Integers to_integers(Lanes value) {
    return CONVERT(value, Integers);
}

typedef uint16 Unsigned;
#define unsigned_of as_uint16
#define signed_of as_int16

INLINE int sum_of_lanes(Integers value) {
    const int8 eight = value.lo + value.hi;
    const int4 four = eight.lo + eight.hi;
    return four.x + four.y + four.z + four.w;
}

// Of a comparison.
INLINE bool any_lane(Integers truths) {
#if defined(__AVX2__)
    return __builtin_ia32_movmskps256(as_float8(truths.lo | truths.hi)) != 0;
#else
    const long4 quarters = as_long4(truths.lo | truths.hi);
    return (quarters.x | quarters.y | quarters.z | quarters.w) != 0;
#endif
}

INLINE Integers read_cells(global const int* row, int x) {
    return *(global const Integers16*)(row + x);
}

INLINE void write_cells(global int* row, int x, Integers value) {
    *(global Integers16*)(row + x) = value;
}

// For values that fit. Where they were just loaded from bytes, no conversion is left.
INLINE void write_bytes(global uchar* row, int x, Lanes value) {
    *(global Bytes16*)(row + x) = CONVERT(to_integers(value), uchar16);
}

INLINE void ask_for(global const uchar* address) {
    __builtin_prefetch(address, 0, 2);
}

INLINE void copy_bytes(global uchar* target, global const uchar* source, int begin, int end) {
    if (end - begin < 64) {
        for (int at = begin; at < end; ++at) {
            ((volatile global uchar*)target)[at] = source[at];
        }
        return;
    }
    for (int at = begin; at < end - 64; at += 64) {
        const uint16 cells = *(global const Cells16*)(source + at);
        put_whole(target + at, (const uchar*)&cells, 64);
    }
    *(global Cells16*)(target + end - 64) = *(global const Cells16*)(source + end - 64);
}

// A row is one worker's alone, so these need no atomics.
INLINE void add_cells(global int* cells, Integers amount) {
    write_cells(cells, 0, read_cells(cells, 0) + amount);
}

INLINE void raise_cells(global int* cells, Integers level) {
    const Integers before = read_cells(cells, 0);
    if (any_lane(level > before)) {
        write_cells(cells, 0, level > before ? level : before);
    }
}

INLINE void raise_to_most(global int* cell, Integers levels) {
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
    const int8 eight = GREATER(levels.lo, levels.hi);
    const int4 four = GREATER(eight.lo, eight.hi);
    const int2 two = GREATER(four.lo, four.hi);
    *cell = GREATER(GREATER(two.x, two.y), *cell);
#undef GREATER
}

// The two samples of so many bits at each byte offset, in the low bits of its lane, and the two `step` further on.
INLINE void gather_squares(global const uchar* start, Integers offsets, int step, int bits, Integers* upper,
                           Integers* lower) {
    const volatile Integers places = offsets;
    Integers above, below;
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) {
        const long place = ((const volatile int*)&places)[lane];
        above[lane] = *(global const LooseInt*)(start + place);
        below[lane] = *(global const LooseInt*)(start + step + place);
    }
    *upper = above;
    *lower = below;
}

INLINE void gather_two_floats(global const uchar* start, Integers offsets, Lanes* first, Lanes* second) {
    const volatile Integers places = offsets;
    long8 low, high;
#pragma unroll
    for (int lane = 0; lane < 8; ++lane) {
        low[lane] = *(global const LooseLong*)(start + ((const volatile int*)&places)[lane]);
        high[lane] = *(global const LooseLong*)(start + ((const volatile int*)&places)[lane + 8]);
    }
    *first = (Lanes)(as_float16(low).even, as_float16(high).even);
    *second = (Lanes)(as_float16(low).odd, as_float16(high).odd);
}

// Lanes as an array, for snippets that take them one at a time.
#define SPILLED(Type, name, value)                    \
    const volatile __auto_type name##_vector = value; \
    const volatile Type* const name = (const volatile Type*)&name##_vector

// One of the four parts of each lane's own vector.
INLINE Lanes part_of_each(const float4* each, int part) {
    const Lanes* const all = (const Lanes*)each;
#define ALTERNATE(a, b, is_odd) (is_odd ? (Lanes)(a.odd, b.odd) : (Lanes)(a.even, b.even))
    const Lanes low = ALTERNATE(all[0], all[1], part & 1), high = ALTERNATE(all[2], all[3], part & 1);
    return ALTERNATE(low, high, part & 2);
}
