// Whole planes, for snippets that read or write at positions of their own choosing. Built on either kind of float
// lanes.

// In the order of `Sample` in pipeline/video/pixel_format.hpp.
#define SAMPLE_BYTE 0
#define SAMPLE_WORD 1
#define SAMPLE_SINGLE 3

typedef struct {
    global uchar* top;
    int stride;
    int width;
    int height;
    int sample;
} Sheet;

// Where a snippet is at work. `x` is the first lane's column; lanes from `width` on do not count.
typedef struct {
    int x;
    int y;
    int width;
    // Counted from 0, where there is no frame before.
    int frame;
    // As `Fields` in pipeline/video/frame.hpp.
    int fields;
} Place;

// What a snippet with three results gives.
typedef struct {
    Lanes first;
    Lanes second;
    Lanes third;
} Triple;

INLINE Sheet sheet_at(global const void* top, int stride, int width, int height, int sample) {
    const Sheet sheet = {(global uchar*)top, stride, width, height, sample};
    return sheet;
}

INLINE Place place_at(int x, int y, int width, int2 moment) {
    const Place place = {x, y, width, moment.x, moment.y};
    return place;
}

INLINE Triple triple(Lanes first, Lanes second, Lanes third) {
    const Triple result = {first, second, third};
    return result;
}

// For snippets that work on one position at a time.
#define FOR_EACH_COLUMN(column, at) for (int column = at.x; column < min(at.x + LANES, at.width); ++column)

INLINE global uchar* bytes_in(Sheet sheet, int y) {
    return sheet.top + (long)y * sheet.stride;
}

INLINE global float* floats_in(Sheet sheet, int y) {
    return (global float*)bytes_in(sheet, y);
}

INLINE global int* cells_in(Sheet sheet, int y) {
    return (global int*)bytes_in(sheet, y);
}

INLINE int sample_bytes(Sheet sheet) {
    return sheet.sample + 1;
}

INLINE Integers bounded(Integers value, Integers least, Integers most) {
    const Integers raised = value > least ? value : least;
    return raised < most ? raised : most;
}

INLINE Lanes clamped(Lanes value, Lanes least, Lanes most) {
    return lesser(greater(value, least), most);
}

// Of the vector (x, y), from -pi to pi, and good to a few millionths.
INLINE Lanes angle_of(Lanes x, Lanes y) {
    const Lanes across = magnitude(x), down = magnitude(y);
    const Lanes small = lesser(across, down), large = greater(greater(across, down), FLT_MIN);
    // Turning back by an eighth of a turn, where that helps, leaves a tangent for which a short series will do.
    const Integers is_steep = small > 0.41421356f * large;
    const Lanes t = (is_steep ? small - large : small) / (is_steep ? small + large : large);
    const Lanes t2 = t * t;
    const Lanes series =
        t * (1.0f - t2 * (1 / 3.0f - t2 * (1 / 5.0f - t2 * (1 / 7.0f - t2 * (1 / 9.0f - t2 * (1 / 11.0f))))));
    const Lanes octant = is_steep ? series + M_PI_4_F : series;
    const Lanes quadrant = down > across ? M_PI_2_F - octant : octant;
    const Lanes half_turn = x < 0.0f ? M_PI_F - quadrant : quadrant;
    return y < 0.0f ? -half_turn : half_turn;
}

// The cosine and the sine of so many turns.
INLINE Triple unit_vector(Lanes turns) {
    // Half of the angle is small enough for short series.
    const Lanes whole = clamped(turns, -0x1p23f, 0x1p23f);
    const Lanes h = (whole - whole_part(whole + (whole < 0.0f ? (Lanes)-0.5f : (Lanes)0.5f))) * M_PI_F, h2 = h * h;
    const Lanes sine = h * (1.0f - h2 * (1 / 6.0f - h2 * (1 / 120.0f - h2 * (1 / 5040.0f - h2 * (1 / 362880.0f)))));
    const Lanes cosine =
        1.0f - h2 * (0.5f - h2 * (1 / 24.0f - h2 * (1 / 720.0f - h2 * (1 / 40320.0f - h2 * (1 / 3628800.0f)))));
    return triple(cosine * cosine - sine * sine, 2.0f * sine * cosine, 0.0f);
}

INLINE Integers is_counted(Place at) {
    return to_integers(columns_from(at.x)) < at.width;
}

// The samples from column `x` on.
INLINE Lanes run_of(Sheet sheet, int x, int y) {
    if (sheet.sample == SAMPLE_SINGLE) {
        return read_row(floats_in(sheet, y), x);
    }
    return sheet.sample == SAMPLE_BYTE ? load_byte_1(bytes_in(sheet, y), x, 0) : load_word_1(bytes_in(sheet, y), x, 0);
}

INLINE void put_run(Sheet sheet, int x, int y, Lanes value) {
    // Rows have room for whole vectors.
    if (sheet.sample == SAMPLE_SINGLE) {
        write_row(floats_in(sheet, y), x, value);
    } else if (sheet.sample == SAMPLE_BYTE) {
        write_bytes(bytes_in(sheet, y), x, value);
    } else {
        store_word_1(bytes_in(sheet, y), x, x + LANES, 16, 0, value);
    }
}

// One sample of a sheet of bytes or words.
INLINE int level_at(Sheet sheet, int x, int y) {
    return sheet.sample == SAMPLE_BYTE ? bytes_in(sheet, y)[x] : ((global ushort*)bytes_in(sheet, y))[x];
}

INLINE void put_level(Sheet sheet, int x, int y, int level) {
    if (sheet.sample == SAMPLE_BYTE) {
        bytes_in(sheet, y)[x] = level;
    } else {
        ((global ushort*)bytes_in(sheet, y))[x] = level;
    }
}

typedef struct {
    Lanes top_left;
    Lanes top_right;
    Lanes bottom_left;
    Lanes bottom_right;
} Square;

// The four samples from each lane's position on. A sheet with one row or column repeats it.
INLINE Square square_at(Sheet sheet, Integers column, Integers row) {
    // The lanes that do not count may hold anything.
    const int step = sheet.height > 1 ? sheet.stride : 0, last_row = step * (sheet.height - 2);
    const Integers offsets = bounded(row * sheet.stride + column * sample_bytes(sheet), last_row < 0 ? last_row : 0,
                                     (last_row > 0 ? last_row : 0) + (sheet.width - 1) * sample_bytes(sheet));
    Square square;
    if (sheet.sample == SAMPLE_SINGLE) {
        gather_two_floats(sheet.top, offsets, &square.top_left, &square.top_right);
        gather_two_floats(sheet.top + step, offsets, &square.bottom_left, &square.bottom_right);
        // What lies past a row's end need not be a number.
        square.top_right = sheet.width > 1 ? square.top_right : square.top_left;
        square.bottom_right = sheet.width > 1 ? square.bottom_right : square.bottom_left;
        return square;
    }
    const int bits = 8 * sample_bytes(sheet), mask = (1 << bits) - 1;
    Integers upper, lower;
    gather_squares(sheet.top, offsets, step, bits, &upper, &lower);
    square.top_left = to_lanes(upper & mask);
    square.top_right = to_lanes(upper >> bits & mask);
    square.bottom_left = to_lanes(lower & mask);
    square.bottom_right = to_lanes(lower >> bits & mask);
    return square;
}

// Bilinear. Beyond the edge it is the edge.
INLINE Lanes interpolated(Sheet sheet, Lanes x, Lanes y) {
    const Lanes across = greater(x, 0.0f), down = greater(y, 0.0f);
    const Integers column = to_integers(lesser(across, sheet.width > 1 ? sheet.width - 2.0f : 0.0f));
    const Integers row = to_integers(lesser(down, sheet.height > 1 ? sheet.height - 2.0f : 0.0f));
    const Lanes rightwards = lesser(across - to_lanes(column), sheet.width > 1 ? 1.0f : 0.0f),
                downwards = lesser(down - to_lanes(row), 1.0f);
    const Square square = square_at(sheet, column, row);
    const Lanes upper = square.top_left + (square.top_right - square.top_left) * rightwards;
    const Lanes lower = square.bottom_left + (square.bottom_right - square.bottom_left) * rightwards;
    return upper + (lower - upper) * downwards;
}

// A census has sixteen cells for each quantity in each row of the frame; a column uses the one of its low four bits.

INLINE void add_to(Sheet census, int quantity, Place at, Integers amount) {
    add_cells(cells_in(census, at.y) + 16 * quantity + (at.x & 15), is_counted(at) ? amount : (Integers)0);
}

INLINE void raise_to(Sheet census, int quantity, Place at, Integers level) {
    raise_cells(cells_in(census, at.y) + 16 * quantity + (at.x & 15), is_counted(at) ? level : (Integers)0);
}

// Floats as whole numbers from 0 up that are in the same order, and back, to within the last bit.
INLINE Integers rank_of(Lanes value) {
    const Integers bits = bits_of(value);
    return ((bits ^ (bits >> 31 & INT_MAX)) >> 1) + (1 << 30);
}

INLINE float ranked(int rank) {
    const int bits = (rank - (1 << 30)) * 2;
    return as_float(bits < 0 ? (bits | 1) ^ INT_MAX : bits);
}

// What a run of a census's rows comes to, for each cell. A folded sheet has six rows for each run.
typedef struct {
    Lanes sum;
    // The sum of each row's sum times its number.
    Lanes moment;
    Integers most;
    Integers most_row;
    // Of the rows in which it is not zero.
    Integers first_row;
    Integers last_row;
} Fold;

INLINE Fold joined(Fold a, Fold b) {
    const Fold both = {a.sum + b.sum,
                       a.moment + b.moment,
                       b.most > a.most ? b.most : a.most,
                       b.most > a.most ? b.most_row : a.most_row,
                       b.first_row < a.first_row ? b.first_row : a.first_row,
                       b.last_row > a.last_row ? b.last_row : a.last_row};
    return both;
}

// Each place joins `length` of the rows of a census, or of the runs of a sheet that is folded already.
INLINE void fold(Sheet folded, Sheet source, int length, bool is_folded, Place at) {
    Fold all = {(Lanes)0.0f, (Lanes)0.0f, (Integers)0, (Integers)0, (Integers)INT_MAX, (Integers)-1};
    const int count = is_folded ? source.height / 6 : source.height;
#pragma unroll 8
    for (int y = length * at.y; y < min(length * at.y + length, count); ++y) {
#define PART(index) read_cells(cells_in(source, is_folded ? 6 * y + index : y), at.x)
        const Fold row = {to_lanes(PART(0)),
                          to_lanes(PART(0)) * (float)y,
                          PART(0),
                          (Integers)y,
                          PART(0) > 0 ? (Integers)y : (Integers)INT_MAX,
                          PART(0) > 0 ? (Integers)y : (Integers)-1};
        const Fold run = {from_bits(PART(0)), from_bits(PART(1)), PART(2), PART(3), PART(4), PART(5)};
        all = joined(all, is_folded ? run : row);
    }
    const Integers parts[6] = {bits_of(all.sum), bits_of(all.moment), all.most,
                               all.most_row,     all.first_row,       all.last_row};
    for (int index = 0; index < 6; ++index) {
        write_cells(cells_in(folded, 6 * at.y + index), at.x, parts[index]);
    }
}

INLINE void fold_rows(Sheet folded, Sheet census, int length, Place at) {
    fold(folded, census, length, false, at);
}

INLINE void fold_runs(Sheet folded, Sheet runs, Place at) {
    fold(folded, runs, runs.height, true, at);
}

// The same for all sixteen cells of a quantity.
typedef struct {
    float sum;
    float moment;
    // The greatest cell, its row, and the low four bits of its column.
    int most;
    int most_row;
    int most_lane;
    int first_row;
    int last_row;
} Summary;

INLINE Summary summary_of(Sheet folded, int quantity) {
    Summary all = {0, 0, -1, 0, 0, INT_MAX, -1};
#pragma unroll
    for (int lane = 0, x = 16 * quantity; lane < 16; ++lane, ++x) {
        all.sum += floats_in(folded, 0)[x];
        all.moment += floats_in(folded, 1)[x];
        if (cells_in(folded, 2)[x] > all.most) {
            all.most = cells_in(folded, 2)[x];
            all.most_row = cells_in(folded, 3)[x];
            all.most_lane = lane;
        }
        all.first_row = min(all.first_row, cells_in(folded, 4)[x]);
        all.last_row = max(all.last_row, cells_in(folded, 5)[x]);
    }
    return all;
}
