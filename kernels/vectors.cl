// Clang's vector built-ins, which PoCL turns into far better code than its own library. The lane types for CPUs, in
// wide/ and fixed/, are made of these. Loads may read past the end of a row; stores never write past it.

#define CONVERT __builtin_convertvector
#define SHUFFLE __builtin_shufflevector
#define AS __builtin_astype

#define VECTOR(name, Element, count) typedef Element name __attribute__((ext_vector_type(count)))
VECTOR(uchar32, uchar, 32);
VECTOR(uchar64, uchar, 64);
VECTOR(short32, short, 32);
VECTOR(ushort32, ushort, 32);
VECTOR(ushort64, ushort, 64);

// Rows start anywhere, so vectors in memory are reached through types that promise no alignment.
#define UNALIGNED(name, Element, count) typedef Element name __attribute__((ext_vector_type(count), aligned(1)))
UNALIGNED(Bytes16, uchar, 16);
UNALIGNED(Cells16, uint, 16);
UNALIGNED(Floats8, float, 8);
UNALIGNED(Floats16, float, 16);

// Lists of lanes, for shuffles.
#define FOUR(first, step) first, first + step, first + 2 * step, first + 3 * step
#define SIXTEEN(first, step) \
    FOUR(first, step), FOUR(first + 4 * step, step), FOUR(first + 8 * step, step), FOUR(first + 12 * step, step)
#define EACH_QUARTER(pattern) pattern(0), pattern(16), pattern(32), pattern(48)

// Sixteen pixels of three bytes as cells of four, and back.
INLINE uint16 spread_cells(global const uchar* pixels) {
#define QUARTER(offset) as_uint4(*(global const Bytes16*)(pixels + offset))
#define SPREAD(first) FOUR(first, 1), FOUR(first + 3, 1), FOUR(first + 6, 1), FOUR(first + 9, 1)
    const uchar64 bytes = AS((uint16)(QUARTER(0), QUARTER(12), QUARTER(24), QUARTER(36)), uchar64);
    return as_uint16(SHUFFLE(bytes, bytes, EACH_QUARTER(SPREAD)));
}
INLINE uchar64 squeeze_cells(uint16 cells) {
#define THREE(first) first, first + 1, first + 2
#define SQUEEZE(first) THREE(first), THREE(first + 4), THREE(first + 8), THREE(first + 12)
    return SHUFFLE(AS(cells, uchar64), AS(cells, uchar64), EACH_QUARTER(SQUEEZE), SIXTEEN(-1, 0));
}

// Out of line and saving its own registers, so that it costs a stage's loop nothing.
#if defined(__x86_64__)
__attribute__((preserve_all))
#endif
static __attribute__((noinline)) void put_last(global uchar* row, int size, int x, int width,
                                               const volatile uchar* cells) {
#pragma nounroll
    for (int byte = 0; byte < size * (width - x); ++byte) {
        row[size * x + byte] = cells[byte];
    }
}

// An ordinary store first fetches the line that it overwrites, which is wasted on a frame that no cache will hold. The
// atomic that ends a pass waits for these stores too.
#define STREAM(Piece)                                                         \
    if (__builtin_expect((size_t)target % sizeof(Piece) == 0, 1)) {           \
        _Pragma("unroll") for (int at = 0; at < bytes; at += sizeof(Piece)) { \
            Piece piece;                                                      \
            __builtin_memcpy(&piece, cells + at, sizeof piece);               \
            __builtin_nontemporal_store(piece, (global Piece*)(target + at)); \
        }                                                                     \
        return;                                                               \
    }

INLINE void put_whole(global uchar* target, const uchar* cells, int bytes) {
#ifdef PAST_CACHE
    if (bytes % 64 == 0) {
        STREAM(uint16)
    } else if (bytes % 32 == 0) {
        STREAM(uint8)
    } else {
        STREAM(uint4)
    }
#endif
    __builtin_memcpy(target, cells, bytes);
}

// Writes `count` cells of `size` bytes from column `x` on, or as many as the row has left.
#define PUT_AT(x, count, size, value)                                          \
    {                                                                          \
        const __auto_type cells = value;                                       \
        if (__builtin_expect(x + count <= width, 1)) {                         \
            put_whole(row + size * (x), (const uchar*)&cells, (count) * size); \
        } else {                                                               \
            const __auto_type last = cells;                                    \
            put_last(row, size, x, width, (const volatile uchar*)&last);       \
        }                                                                      \
    }
#define PUT(size, value) PUT_AT(x, LANES, size, value)
#define STORE(name, ...) INLINE void name(global uchar* row, int x, int width, int depth, int shift, __VA_ARGS__)
