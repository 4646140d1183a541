// Samples in memory to fixed-point lanes and back. A name ends in the samples to a cell. A loaded byte has six bits
// after its point, and a word as many as fit; a stored sample has none.

UNALIGNED(Bytes32, uchar, 32);
VECTOR(char64, char, 64);

INLINE Lanes byte_of(Lanes pairs, int index) {
#ifdef X86
    const Lanes factors = (short)(64 << 8 * index);
    return X86(pmaddubsw, char32, char64, pairs, factors);
#else
    return (pairs >> (short)(8 * index) & (short)255) << (short)6;
#endif
}

// Gathering both halves of the cells at once lets the components share the work.
INLINE Lanes byte_of_cells(uint16 low, uint16 high, int index) {
#define SORTED(first) FOUR(first, 2), FOUR(first + 1, 2)
#define SORT(cells) \
    as_ulong8(settled(SHUFFLE(AS(cells, Lanes), AS(cells, Lanes), SORTED(0), SORTED(8), SORTED(16), SORTED(24))))
    const ulong16 sorted = (ulong16)(SORT(low), SORT(high));
    return byte_of(AS(index < 2 ? sorted.even : sorted.odd, Lanes), index % 2);
}

INLINE Lanes load_byte_1(global const uchar* row, int x, int index) {
    return CONVERT(*(global const Bytes32*)(row + x), Lanes) << (short)6;
}
INLINE Lanes load_byte_2(global const uchar* row, int x, int index) {
    return byte_of(*(global const Shorts32*)(row + 2 * x), index);
}
INLINE Lanes load_byte_3(global const uchar* row, int x, int index) {
    return byte_of_cells(spread_cells(row + 3 * x), spread_cells(row + 3 * x + 48), index);
}
INLINE Lanes load_byte_4(global const uchar* row, int x, int index) {
    global const Cells16* cells = (global const Cells16*)(row + 4 * x);
    return byte_of_cells(cells[0], cells[1], index);
}

UNALIGNED(Words32, ushort, 32);

INLINE Lanes with_point(ushort32 words, int point) {
    const ushort32 largest = (ushort)(SHRT_MAX >> (point < 0 ? 0 : point));
    return AS(point < 0 ? words >> (ushort)-point : __builtin_elementwise_min(words, largest) << (ushort)point, Lanes);
}

INLINE ushort32 load_word_1(global const uchar* row, int x, int index) {
    return *(global const Words32*)(row + 2 * x);
}
INLINE ushort32 load_word_2(global const uchar* row, int x, int index) {
    global const Shorts32* const pairs = (global const Shorts32*)(row + 4 * x);
    return AS(index == 0 ? even_lanes(pairs[0], pairs[1]) : odd_lanes(pairs[0], pairs[1]), ushort32);
}

// The clamped bytes of both, in turns of eight: the order in which x86 packs.
INLINE uchar64 packed(Lanes a, Lanes b) {
#ifdef X86
    return AS(X86(packuswb, short16, short32, a, b), uchar64);
#else
#define CLAMPED(code) AS(CONVERT(code<(short)0 ? (Lanes)0 : code>(short) 255 ? (Lanes)255 : code, uchar32), ulong4)
    return AS(SHUFFLE(CLAMPED(a), CLAMPED(b), 0, 4, 1, 5, 2, 6, 3, 7), uchar64);
#endif
}

#define ZIP(first, other) \
    first, first + other, first + 1, first + 1 + other, first + 2, first + 2 + other, first + 3, first + 3 + other

// Thirty-two cells of four bytes. All but the last shuffle stay within 16 bytes, where they are cheapest.
INLINE ulong16 cells_of(Lanes a, Lanes b, Lanes c, Lanes d) {
#define FIRST_EIGHTS(first) ZIP(first, 64), ZIP(first + 4, 64)
#define SECOND_EIGHTS(first) FIRST_EIGHTS(first + 8)
    const Lanes ab = AS(SHUFFLE(packed(a, c), packed(b, d), EACH_QUARTER(FIRST_EIGHTS)), Lanes);
    const Lanes cd = AS(SHUFFLE(packed(a, c), packed(b, d), EACH_QUARTER(SECOND_EIGHTS)), Lanes);
#define FOURS(first) \
    as_ulong8(settled(SHUFFLE(ab, cd, ZIP(first, 32), ZIP(first + 8, 32), ZIP(first + 16, 32), ZIP(first + 24, 32))))
    return SHUFFLE(FOURS(0), FOURS(4), 0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
}

STORE(store_byte_1, Lanes a) {
#if defined(X86) && !defined(__AVX512BW__)
    PUT(1, as_ulong4(__builtin_ia32_packuswb256(a.lo, a.hi)).s0213)
#else
    PUT(1, as_ulong8(packed(a, a)).even)
#endif
}
STORE(store_byte_2, Lanes a, Lanes b) {
#define PAIRED(first) ZIP(first, 8), ZIP(first + 4, 8)
    PUT(2, SHUFFLE(packed(a, b), packed(a, b), EACH_QUARTER(PAIRED)))
}
STORE(store_byte_3, Lanes a, Lanes b, Lanes c) {
    const ulong16 whole = cells_of(a, b, c, c);
    PUT_AT(x, 16, 3, squeeze_cells(as_uint16(whole.lo)))
    PUT_AT(x + 16, 16, 3, squeeze_cells(as_uint16(whole.hi)))
}
STORE(store_byte_4, Lanes a, Lanes b, Lanes c, Lanes d) {
    PUT(4, cells_of(a, b, c, d))
}

INLINE Lanes code_of(Lanes value, int depth, int shift) {
    return lesser(greater(value, (short)0), (short)((1 << depth) - 1)) << (short)shift;
}

STORE(store_word_1, Lanes a) {
    PUT(2, code_of(a, depth, shift))
}
STORE(store_word_2, Lanes a, Lanes b) {
    const Lanes first = code_of(a, depth, shift), second = code_of(b, depth, shift);
    const ulong16 pairs =
        (ulong16)(as_ulong8(interleave_low(first, second)), as_ulong8(interleave_high(first, second)));
    PUT(4, pairs)
}
