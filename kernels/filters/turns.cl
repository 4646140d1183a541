// These move samples as they are stored, and write nothing beyond the target's rows.

INLINE void move_sample(Sheet target, int x, int y, Sheet source, int source_x, int source_y) {
    if (source.sample == SAMPLE_SINGLE) {
        cells_in(target, y)[x] = cells_in(source, source_y)[source_x];
    } else {
        put_level(target, x, y, level_at(source, source_x, source_y));
    }
}

#if LANES == 16
#define BY_SAMPLE(sheet, ACTION)              \
    if (sheet.sample == SAMPLE_BYTE) {        \
        ACTION(Bytes16)                       \
    } else if (sheet.sample == SAMPLE_WORD) { \
        ACTION(Words16)                       \
    } else {                                  \
        ACTION(Cells16)                       \
    }
#define EACH(n, count) _Pragma("unroll") for (int n = 0; n < count; ++n)
#define ZIPPED(first) first, first + 16, first + 1, first + 17, first + 2, first + 18, first + 3, first + 19
#define RUN_AT(Run, sheet, x, y) *(global Run*)(bytes_in(sheet, y) + (x) * sample_bytes(sheet))
#endif

// These two move four vectors at each place.

// Always from left to right, and from top to bottom if `flips_y`.
INLINE void mirror(Sheet target, Sheet source, int flips_x, int flips_y, Place at) {
    const int y = flips_y ? source.height - 1 - at.y : at.y;
    // The processor does not foresee a row that is read backwards.
    ask_for(bytes_in(source, flips_y ? y - 2 : y + 2) + 4 * at.x * sample_bytes(source));
#if LANES == 16
    if (target.width >= 64) {
        const int first = 4 * at.x + 64 <= target.width ? 4 * at.x : target.width - 64;
#define MIRROR(Run)                             \
    EACH(n, 4)                                  \
    RUN_AT(Run, target, first + 16 * n, at.y) = \
        (RUN_AT(Run, source, source.width - 16 - first - 16 * n, y)).sfedcba9876543210;
        BY_SAMPLE(source, MIRROR)
        return;
    }
#endif
    for (int x = 4 * at.x; x < 4 * (at.x + LANES) && x < target.width; ++x) {
        move_sample(target, x, at.y, source, source.width - 1 - x, y);
    }
}

// For whole-number samples.
INLINE void put_on_ground(Sheet target, Sheet source, int left, int top, int ground, Place at) {
    const int y = at.y - top;
    const bool meets_source = y >= 0 && y < source.height;
#if LANES == 16
    if (target.width >= 64 && source.width >= 64) {
        // The ground goes first, and a run of the source that covers all that falls here goes over it.
        const int first = 4 * at.x + 64 <= target.width ? 4 * at.x : target.width - 64;
        const int from = first < left ? 0 : first - left > source.width - 64 ? source.width - 64 : first - left;
#define FILL(Run) EACH(n, 4) RUN_AT(Run, target, first + 16 * n, at.y) = CONVERT((Integers)ground, Run);
#define COPY(Run) EACH(n, 4) RUN_AT(Run, target, left + from + 16 * n, at.y) = RUN_AT(Run, source, from + 16 * n, y);
        if (!meets_source || from != first - left) {
            BY_SAMPLE(source, FILL)
        }
        if (meets_source) {
            BY_SAMPLE(source, COPY)
        }
        return;
    }
#endif
    for (int x = 4 * at.x; x < 4 * (at.x + LANES) && x < target.width; ++x) {
        put_level(target, x, at.y,
                  meets_source && x >= left && x < left + source.width ? level_at(source, x - left, y) : ground);
    }
}

#if LANES == 16
// Shuffles across the halves of a vector are slow, so each half gets a square of eight by eight words to itself.
INLINE void transpose_words(global uchar* to, long to_step, global const uchar* from, long from_step) {
    UNALIGNED(Words8, ushort, 8);
    ushort16 rows[4][8];
    EACH(n, 8) {
        rows[0][n] = (ushort16)(*(global const Words8*)(from + n * from_step),
                                *(global const Words8*)(from + (n + 8) * from_step));
    }
    EACH(turn, 3) EACH(n, 4) {
        rows[turn + 1][2 * n] = SHUFFLE(rows[turn][n], rows[turn][n + 4], ZIPPED(0), ZIPPED(8));
        rows[turn + 1][2 * n + 1] = SHUFFLE(rows[turn][n], rows[turn][n + 4], ZIPPED(4), ZIPPED(12));
    }
    EACH(n, 8) * (global Words16*)(to + n * to_step) = rows[3][n];
}
#endif

// Sixteen rows at each place.
INLINE void transpose(Sheet target, Sheet source, int flips_x, int flips_y, Place at) {
#if LANES == 16
    if (target.width >= 16 && target.height >= 16) {
        // The last block overlaps the one before. Four rounds of zipping row n with row n + 8 transpose it.
        const int x = at.x + 16 <= target.width ? at.x : target.width - 16;
        const int y = 16 * at.y + 16 <= target.height ? 16 * at.y : target.height - 16;
        const int column = flips_y ? source.width - 16 - y : y;
        if (source.sample == SAMPLE_WORD) {
            EACH(part, 2)
            transpose_words(bytes_in(target, flips_y ? y + 15 - 8 * part : y + 8 * part) + 2 * x,
                            flips_y ? -target.stride : target.stride,
                            bytes_in(source, flips_x ? source.height - 1 - x : x) + 2 * column + 16 * part,
                            flips_x ? -source.stride : source.stride);
            return;
        }
#define TRANSPOSE_BLOCK(Run)                                                                           \
    Run rows[5][16];                                                                                   \
    EACH(n, 16) rows[0][n] = RUN_AT(Run, source, column, flips_x ? source.height - 1 - x - n : x + n); \
    EACH(turn, 4) EACH(n, 8) {                                                                         \
        rows[turn + 1][2 * n] = SHUFFLE(rows[turn][n], rows[turn][n + 8], ZIPPED(0), ZIPPED(4));       \
        rows[turn + 1][2 * n + 1] = SHUFFLE(rows[turn][n], rows[turn][n + 8], ZIPPED(8), ZIPPED(12));  \
    }                                                                                                  \
    EACH(n, 16) RUN_AT(Run, target, x, flips_y ? y + 15 - n : y + n) = rows[4][n];
        BY_SAMPLE(source, TRANSPOSE_BLOCK)
        return;
    }
#endif
    for (int y = 16 * at.y; y < 16 * at.y + 16 && y < target.height; ++y) {
        FOR_EACH_COLUMN (x, at) {
            move_sample(target, x, y, source, flips_y ? source.width - 1 - y : y, flips_x ? source.height - 1 - x : x);
        }
    }
}
