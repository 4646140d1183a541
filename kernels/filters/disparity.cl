#define TILE_WIDTH 64
#define TILE_HEIGHT 32
#define WIDEST_WINDOW 31

INLINE void store_levels(Lanes value, Lanes least, Lanes most, Lanes scale, Sheet levels, Place at) {
    write_cells(cells_in(levels, at.y), at.x,
                to_integers((clamped(value, least, most) - whole_part(least) + 1.0f) * scale + 0.5f));
}

INLINE Integers mismatch(global const int* left, global const int* right, int x) {
    const Integers difference = read_cells(right, x) - left[x];
    return difference < 0 ? -difference : difference;
}

// Each lane is one disparity, from the greatest down, and each row of places is one tile of the map. The cost volume
// is never stored: sums of columns slide down the tile, and their sum slides along each row. A cell of `best` has the
// least cost so far, turned round, above its lane's number. `right` starts further left by the greatest disparity.
INLINE void match_tile(Sheet best, Sheet left, Sheet right, Place at) {
    const int window = left.height - best.height + 1, tiles = (best.width + TILE_WIDTH - 1) / TILE_WIDTH;
    const int first_x = at.y % tiles * TILE_WIDTH, first_y = at.y / tiles * TILE_HEIGHT;
    const int width = min(TILE_WIDTH, best.width - first_x), height = min(TILE_HEIGHT, best.height - first_y);
    const Integers perfect = INT_MAX - 255 + to_integers(columns_from(at.x));
    const Integers counts = is_counted(at) ? (Integers)-1 : (Integers)0;
#define ROWS(y) cells_in(left, first_y + (y)) + first_x, cells_in(right, first_y + (y)) + first_x + at.x
    Integers columns[TILE_WIDTH + WIDEST_WINDOW];
    for (int x = 0; x < width + window - 1; ++x) {
        Integers sum = 0;
        for (int y = 0; y < window - 1; ++y) {
            sum += mismatch(ROWS(y), x);
        }
        columns[x] = sum;
    }
    for (int y = 0; y < height; ++y) {
        global int* const cells = cells_in(best, first_y + y) + first_x;
        Integers sums[TILE_WIDTH + WIDEST_WINDOW];
        Integers sum = 0;
        sums[0] = 0;
        for (int x = 0; x < width + window - 1; ++x) {
            const Integers column = columns[x] + mismatch(ROWS(y + window - 1), x);
            columns[x] = column - mismatch(ROWS(y), x);
            sums[x + 1] = sum += column;
        }
        for (int x = 0; x < width; ++x) {
            raise_to_most(cells + x, (perfect - ((sums[x + window] - sums[x]) << 8)) & counts);
        }
    }
}

INLINE Lanes best_disparity(Lanes range, Sheet best, Place at) {
    return (range - 1.0f - to_lanes(read_cells(cells_in(best, at.y), at.x) & 255)) / range;
}
