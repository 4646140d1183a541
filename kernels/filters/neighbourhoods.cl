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

// Bytes have a function of their own, since a GPU sets a thread's memory aside for all the threads that it can run.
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
#else
// The first place of every so many rows does them all.
#define MEDIAN_ROWS 68
#define WIDEST_MEDIAN 129

// Sixteen counts of samples up to each level, which a sample joins with this.
constant uchar count_steps[32] = {SIXTEEN(0, 0), SIXTEEN(1, 0)};
INLINE uchar16 from_level(int level) {
    return *(constant Bytes16*)(count_steps + 16 - level);
}

INLINE int levels_within(short16 counts, int most) {
    const ulong2 passed = as_ulong2(CONVERT(counts > (short)most, char16));
    return 16 - (__builtin_popcountl(passed.x) + __builtin_popcountl(passed.y)) / 8;
}

// Perreault and Hebert's way, whose cost does not grow with the window, for which only a CPU's threads have room. Each
// column has a histogram of the samples' high four bits, and for each of those one of the low four. The window's
// coarse histogram slides along the row, and a fine one catches up when the median falls in it.
INLINE void count_byte_medians(Sheet medians, Sheet around, Place at) {
    const int width = around.width - medians.width + 1, height = around.height - medians.height + 1;
    uchar16 coarse[MEDIAN_COLUMNS + WIDEST_MEDIAN], fine[16][MEDIAN_COLUMNS + WIDEST_MEDIAN];
    for (int first = 0; first < medians.width && at.x == 0 && at.y % MEDIAN_ROWS == 0; first += MEDIAN_COLUMNS) {
        const int length = min(MEDIAN_COLUMNS, medians.width - first), columns = length + width - 1;
        for (int x = 0; x < columns; ++x) {
            coarse[x] = 0;
            for (int high = 0; high < 16; ++high) {
                fine[high][x] = 0;
            }
        }
        for (int y = at.y - height + 1; y < min(at.y + MEDIAN_ROWS, medians.height); ++y) {
            for (int x = 0; x < columns; ++x) {
                const int coming = bytes_in(around, y + height - 1)[first + x];
                coarse[x] += from_level(coming >> 4);
                fine[coming >> 4][x] += from_level(coming & 15);
            }
            short16 window = 0, parts[16];
            int part_ends[16] = {0};
            for (int x = 0; x < columns && y >= at.y; ++x) {
                window += CONVERT(coarse[x], short16);
                const int start = x + 1 - width;
                if (start < 0) {
                    continue;
                }
                const int high = levels_within(window, width * height / 2);
                const bool is_stale = part_ends[high] <= start;
                short16 part = is_stale ? (short16)0 : parts[high];
                for (int column = is_stale ? start : part_ends[high]; column <= x; ++column) {
                    part += CONVERT(fine[high][column], short16) -
                            (is_stale ? (short16)0 : CONVERT(fine[high][column - width], short16));
                }
                parts[high] = part;
                part_ends[high] = x + 1;
                SPILLED(short, counts, window);
                bytes_in(medians, y)[first + start] =
                    16 * high + levels_within(part, width * height / 2 - (high > 0 ? counts[high - 1] : 0));
                window -= CONVERT(coarse[start], short16);
            }
            for (int x = 0; x < columns && y >= at.y; ++x) {
                const int going = bytes_in(around, y)[first + x];
                coarse[x] -= from_level(going >> 4);
                fine[going >> 4][x] -= from_level(going & 15);
            }
        }
    }
}
#endif
