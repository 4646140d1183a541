// Samples in memory to lanes and back, sixteen pixels at a time. A name ends in the samples to a cell.

UNALIGNED(Words16, ushort, 16);
UNALIGNED(Words64, ushort, 64);

INLINE Lanes byte_of(uint16 cells, int index) {
    return to_lanes(as_int16(cells >> (8 * index) & 255));
}

INLINE Lanes load_byte_1(global const uchar* row, int x, int index) {
    return to_lanes(CONVERT(*(global const Bytes16*)(row + x), Integers));
}
INLINE Lanes load_byte_2(global const uchar* row, int x, int index) {
    return byte_of(CONVERT(*(global const Words16*)(row + 2 * x), uint16), index);
}
INLINE Lanes load_byte_3(global const uchar* row, int x, int index) {
    return byte_of(spread_cells(row + 3 * x), index);
}
INLINE Lanes load_byte_4(global const uchar* row, int x, int index) {
    return byte_of(*(global const Cells16*)(row + 4 * x), index);
}

INLINE Lanes load_word_1(global const uchar* row, int x, int index) {
    return to_lanes(CONVERT(*(global const Words16*)(row + 2 * x), Integers));
}
INLINE Lanes load_word_2(global const uchar* row, int x, int index) {
    return to_lanes(as_int16(*(global const Cells16*)(row + 4 * x) >> (16 * index) & 65535));
}
#define LOAD_WORDS(name, step)                                                         \
    INLINE Lanes name(global const uchar* row, int x, int index) {                     \
        const ushort64 words = *(global const Words64*)(row + 2 * (step * x + index)); \
        return to_lanes(CONVERT(SHUFFLE(words, words, SIXTEEN(0, step)), Integers));   \
    }
LOAD_WORDS(load_word_3, 3)
LOAD_WORDS(load_word_4, 4)

INLINE Lanes load_half_1(global const uchar* row, int x, int index) {
    return finite_half(CONVERT(*(global const Words16*)(row + 2 * x), Integers));
}
INLINE Lanes load_single_1(global const uchar* row, int x, int index) {
    return finite_single(as_int16(*(global const Cells16*)(row + 4 * x)));
}

// The planner keeps values below 2^31. Whatever lies below -2^31 must still come out as 0.
INLINE Integers truncated(Lanes value) {
#if defined(__AVX512F__)
    return __builtin_ia32_cvttps2dq512_mask(value, (Integers)0, (ushort)0xffff, 4);
#elif defined(__AVX2__)
    return (Integers)(__builtin_ia32_cvttps2dq256(value.lo), __builtin_ia32_cvttps2dq256(value.hi));
#else
    return CONVERT(greater(value, 0.0f), Integers);
#endif
}

INLINE uint16 code_of(Lanes value, int depth, int shift) {
    const Integers code = truncated(value);
    const Integers positive = code > 0 ? code : (Integers)0;
    const Integers largest = (1 << depth) - 1;
    return as_uint16(positive < largest ? positive : largest) << shift;
}

// x86 clamps as it packs, which the compiler does not find by itself.
INLINE uchar16 bytes_of(Lanes value) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    const Integers codes = truncated(value);
    const short16 words = __builtin_ia32_packssdw256(codes.lo, codes.hi);
    return as_uchar16(as_uint4(__builtin_ia32_packuswb128(words.lo, words.hi)).s0213);
#else
    return CONVERT(code_of(value, 8, 0), uchar16);
#endif
}

// Four bytes to a cell.
INLINE uint16 cells_of(Lanes a, Lanes b, Lanes c, Lanes d) {
#if defined(__AVX2__)
#define PACK(bits, part)                                                                               \
    __builtin_ia32_packuswb##bits(__builtin_ia32_packssdw##bits(truncated(a) part, truncated(b) part), \
                                  __builtin_ia32_packssdw##bits(truncated(c) part, truncated(d) part))
#if defined(__AVX512BW__)
    const uchar64 bytes = AS(PACK(512, ), uchar64);
#else
    const uchar64 bytes = AS((uint16)(as_uint8(PACK(256, .lo)), as_uint8(PACK(256, .hi))), uchar64);
#endif
#define TRANSPOSE(first) FOUR(first, 4), FOUR(first + 1, 4), FOUR(first + 2, 4), FOUR(first + 3, 4)
    return as_uint16(SHUFFLE(bytes, bytes, EACH_QUARTER(TRANSPOSE)));
#else
    return code_of(a, 8, 0) | code_of(b, 8, 8) | code_of(c, 8, 16) | code_of(d, 8, 24);
#endif
}

STORE(store_byte_1, Lanes a) {
    PUT(1, bytes_of(a))
}
STORE(store_byte_2, Lanes a, Lanes b) {
    PUT(2, CONVERT(cells_of(a, b, 0, 0), ushort16))
}
STORE(store_byte_3, Lanes a, Lanes b, Lanes c) {
    PUT(3, squeeze_cells(cells_of(a, b, c, c)))
}
STORE(store_byte_4, Lanes a, Lanes b, Lanes c, Lanes d) {
    PUT(4, cells_of(a, b, c, d))
}

INLINE ushort32 word_pairs(Lanes a, Lanes b, int depth, int shift) {
    return AS(code_of(a, depth, shift) | code_of(b, depth, shift + 16), ushort32);
}
#define EACH_PAIR(pattern, first) pattern(first), pattern(first + 2), pattern(first + 4), pattern(first + 6)
#define EACH_CELL(pattern) EACH_PAIR(pattern, 0), EACH_PAIR(pattern, 8), EACH_PAIR(pattern, 16), EACH_PAIR(pattern, 24)

STORE(store_word_1, Lanes a) {
    PUT(2, CONVERT(code_of(a, depth, shift), ushort16))
}
STORE(store_word_2, Lanes a, Lanes b) {
    PUT(4, word_pairs(a, b, depth, shift))
}
STORE(store_word_3, Lanes a, Lanes b, Lanes c) {
#define THREE_WORDS(first) first, first + 1, first + 32
    PUT(6,
        SHUFFLE(word_pairs(a, b, depth, shift), word_pairs(c, 0, depth, shift), EACH_CELL(THREE_WORDS), SIXTEEN(-1, 0)))
}
STORE(store_word_4, Lanes a, Lanes b, Lanes c, Lanes d) {
#define FOUR_WORDS(first) first, first + 1, first + 32, first + 33
    PUT(8, SHUFFLE(word_pairs(a, b, depth, shift), word_pairs(c, d, depth, shift), EACH_CELL(FOUR_WORDS)))
}

STORE(store_half_1, Lanes a) {
    ushort16 halves;
    vstore_half16(lesser(greater(a, -65504.0f), 65504.0f), 0, (half*)&halves);
    PUT(2, halves)
}
STORE(store_single_1, Lanes a) {
    PUT(4, a)
}
