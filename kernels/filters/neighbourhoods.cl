// Windows too large to unroll. `around` is the picture with a border as wide as the window needs.

INLINE Lanes weigh_window(Lanes sum, Sheet around, Sheet weights, int width, int height, Place at) {
    global const float* weight = floats_in(weights, 0);
    // Four sums keep the multipliers busy.
    Lanes a = 0.0f, b = 0.0f, c = 0.0f;
    for (int y = 0; y < height; ++y, weight += width) {
        global const float* const row = floats_in(around, at.y + y) + at.x;
        int x = 0;
        for (; x + 4 <= width; x += 4) {
            sum += read_row(row, x) * weight[x];
            a += read_row(row, x + 1) * weight[x + 1];
            b += read_row(row, x + 2) * weight[x + 2];
            c += read_row(row, x + 3) * weight[x + 3];
        }
        for (; x < width; ++x) {
            sum += read_row(row, x) * weight[x];
        }
    }
    return (sum + a) + (b + c);
}

// A place is a run of this many columns, as pipeline/filters/median.cpp has it.
#define MEDIAN_COLUMNS 128

// Huang's way: a histogram slides along a run of columns, and the median moves on from where it was.
INLINE void slide_histogram(ushort* counts, int levels, Sheet medians, Sheet around, int first, int row) {
    const int width = around.width - medians.width + 1, height = around.height - medians.height + 1;
    for (int level = 0; level < levels; ++level) {
        counts[level] = 0;
    }
    int median = 0, lower = 0;
    for (int x = first - width + 1; x < first + MEDIAN_COLUMNS && x < medians.width; ++x) {
        for (int y = row; y < row + height; ++y) {
            const int coming = level_at(around, x + width - 1, y);
            ++counts[coming];
            lower += coming < median;
            if (x > first) {
                const int going = level_at(around, x - 1, y);
                --counts[going];
                lower -= going < median;
            }
        }
        if (x >= first) {
            while (lower > width * height / 2) {
                lower -= counts[--median];
            }
            while (lower + counts[median] <= width * height / 2) {
                lower += counts[median++];
            }
            put_level(medians, x, row, median);
        }
    }
}

// Each depth has a function of its own, since a GPU sets a thread's memory aside for all the threads that it can run.
#define COUNT_MEDIANS(name, levels)                                                       \
    INLINE void name(Sheet medians, Sheet around, Place at) {                             \
        ushort counts[levels];                                                            \
        FOR_EACH_COLUMN (run, at) {                                                       \
            slide_histogram(counts, levels, medians, around, run * MEDIAN_COLUMNS, at.y); \
        }                                                                                 \
    }
COUNT_MEDIANS(count_word_medians, 4096)

#if LANES == 1
COUNT_MEDIANS(count_byte_medians, 256)
COUNT_MEDIANS(count_ten_bit_medians, 1024)
#else
// The first place of every so many rows does them all.
#define MEDIAN_ROWS 68
#define MEDIAN_SPAN (MEDIAN_COLUMNS + 129)

// A histogram is one or two `parts` of sixteen counts, each of the samples up to its level.
#define EACH_PART _Pragma("unroll") for (int part = 0; part < parts; ++part)

// What a sample adds to one part.
constant uchar count_steps[64] = {SIXTEEN(0, 0), SIXTEEN(0, 0), SIXTEEN(1, 0), SIXTEEN(1, 0)};
INLINE uchar16 from_level(int level, int part) {
    return *(constant Bytes16*)(count_steps + 32 - level + 16 * part);
}

INLINE int levels_within(const short16* counts, int parts, int most) {
    int passed = 0;
    EACH_PART {
        const ulong2 truths = as_ulong2(CONVERT(counts[part] > (short)most, char16));
        passed += __builtin_popcountl(truths.x) + __builtin_popcountl(truths.y);
    }
    return 16 * parts - passed / 8;
}

// Adds a row to the columns' histograms, or with a sign of -1 takes it out.
INLINE void count_row(uchar16* coarse, uchar16* fine, int parts, Sheet around, int first, int columns, int y,
                      int sign) {
    for (int x = 0; x < columns; ++x) {
        const uint level = level_at(around, first + x, y), high = level / (16 * parts), low = level % (16 * parts);
        EACH_PART {
            coarse[x * parts + part] += from_level(high, part) * (uchar)sign;
            fine[(high * MEDIAN_SPAN + x) * parts + part] += from_level(low, part) * (uchar)sign;
        }
    }
}

// The window's coarse histogram slides along the row, and a fine one catches up when the median falls in it.
INLINE void slide_window(const uchar16* coarse, const uchar16* fine, int parts, Sheet medians, int first, int columns,
                         int y, int width, int rank) {
    short16 window[2] = {(short16)0, (short16)0}, details[32][2];
    int detail_ends[32] = {0};
    for (int x = 0; x < columns; ++x) {
        EACH_PART {
            window[part] += CONVERT(coarse[x * parts + part], short16);
        }
        const int start = x + 1 - width;
        if (start < 0) {
            continue;
        }
        const int high = levels_within(window, parts, rank);
        const bool is_stale = detail_ends[high] <= start;
        const uchar16* const own = fine + high * MEDIAN_SPAN * parts;
        short16 detail[2];
        volatile short16 counts[2];
        EACH_PART {
            detail[part] = is_stale ? (short16)0 : details[high][part];
        }
        for (int column = is_stale ? start : detail_ends[high]; column <= x; ++column) {
            EACH_PART {
                detail[part] += CONVERT(own[column * parts + part], short16) -
                                (is_stale ? (short16)0 : CONVERT(own[(column - width) * parts + part], short16));
            }
        }
        EACH_PART {
            details[high][part] = detail[part];
            counts[part] = window[part];
            window[part] -= CONVERT(coarse[start * parts + part], short16);
        }
        detail_ends[high] = x + 1;
        const int below = high > 0 ? ((const volatile short*)counts)[high - 1] : 0;
        put_level(medians, first + start, y, 16 * parts * high + levels_within(detail, parts, rank - below));
    }
}

// Perreault and Hebert's way, whose cost does not grow with the window, for which only a CPU's threads have room. Each
// column has a coarse histogram of the high half of the samples' bits, and for each of those a fine one of the rest.
INLINE void count_in_columns(uchar16* coarse, uchar16* fine, int parts, Sheet medians, Sheet around, Place at) {
    const int width = around.width - medians.width + 1, height = around.height - medians.height + 1;
    for (int first = 0; first < medians.width && at.x == 0 && at.y % MEDIAN_ROWS == 0; first += MEDIAN_COLUMNS) {
        const int columns = min(MEDIAN_COLUMNS, medians.width - first) + width - 1;
        for (int x = 0; x < columns * parts; ++x) {
            coarse[x] = 0;
            for (int high = 0; high < 16 * parts; ++high) {
                fine[high * MEDIAN_SPAN * parts + x] = 0;
            }
        }
        for (int y = at.y - height + 1; y < min(at.y + MEDIAN_ROWS, medians.height); ++y) {
            count_row(coarse, fine, parts, around, first, columns, y + height - 1, 1);
            if (y >= at.y) {
                slide_window(coarse, fine, parts, medians, first, columns, y, width, width * height / 2);
                count_row(coarse, fine, parts, around, first, columns, y, -1);
            }
        }
    }
}

#define COUNT_IN_COLUMNS(name, parts)                                                \
    INLINE void name(Sheet medians, Sheet around, Place at) {                        \
        uchar16 coarse[MEDIAN_SPAN * parts], fine[16 * parts * MEDIAN_SPAN * parts]; \
        count_in_columns(coarse, fine, parts, medians, around, at);                  \
    }
COUNT_IN_COLUMNS(count_byte_medians, 1)
COUNT_IN_COLUMNS(count_ten_bit_medians, 2)
#endif
