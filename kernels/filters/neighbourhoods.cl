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

// Huang's way: a histogram slides along a run of `length` columns, and the median moves on from where it was.
INLINE void count_medians(Sheet medians, Sheet around, int length, Place at) {
    const int width = around.width - medians.width + 1, height = around.height - medians.height + 1;
    FOR_EACH_COLUMN (run, at) {
        ushort counts[4096];
        for (int level = 0; level < (around.sample == SAMPLE_BYTE ? 256 : 4096); ++level) {
            counts[level] = 0;
        }
        const int first = run * length;
        int median = 0, lower = 0;
        for (int x = first - width + 1; x < first + length && x < medians.width; ++x) {
            for (int y = at.y; y < at.y + height; ++y) {
                const int coming = level_at(around, x + width - 1, y);
                ++counts[coming];
                lower += coming < median;
                if (x > first) {
                    const int going = level_at(around, x - 1, y);
                    --counts[going];
                    lower -= going < median;
                }
            }
            if (x < first) {
                continue;
            }
            while (lower > width * height / 2) {
                lower -= counts[--median];
            }
            while (lower + counts[median] <= width * height / 2) {
                lower += counts[median++];
            }
            put_level(medians, x, at.y, median);
        }
    }
}
