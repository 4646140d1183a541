// What both schedules and both lane types share.

#define INLINE static inline __attribute__((always_inline))

// In the order of `Border` in pipeline/graph/border.hpp.
#define BORDER_REFLECT 0
#define BORDER_NEAREST 1
#define BORDER_WRAP 2

// The position within [0, size) that stands for `position`.
INLINE int inside(int position, int size, int border) {
    if ((uint)position < (uint)size) {
        return position;
    }
    if (border == BORDER_NEAREST) {
        return position < 0 ? 0 : size - 1;
    }
    const int period = border == BORDER_WRAP ? size : 2 * size;
    int phase = position < 0 ? position + period : position;
    if ((uint)phase >= (uint)period) {
        phase = (position % period + period) % period;
    }
    return phase < size ? phase : period - 1 - phase;
}

// Reads a cell that others only raise, where a value that is out of date costs time and nothing else. A checker of
// races puts an atomic here.
#ifndef GLIMPSE
#define GLIMPSE(cell) (*(cell))
#endif

// Rows of floats are placed in lines of 16, so that an int reaches all of a large arena.
INLINE global float* line_at(global float* floats, int line) {
    return floats + (long)line * 16;
}

// Every kernel takes these. `table` holds all that varies without compiling, and the launch's own part of it starts
// at `header`. `moment` is the frame's number and its fields. Planes 0 to 3 are the input's and 4 to 7 the output's.
// For each input plane, `moved` has a row that is to be read elsewhere, and how far that is from the top row.
#define KERNEL_PARAMETERS                                                                                             \
    global const int *table, int header, global float *arena, int2 moment, long8 origins, long8 strides, long8 moved, \
        global const uchar *plane0, global const uchar *plane1, global const uchar *plane2,                           \
        global const uchar *plane3, global uchar *plane4, global uchar *plane5, global uchar *plane6,                 \
        global uchar *plane7
#define OUTPUT(index) plane##index + origins.s##index, strides.s##index
#define INPUT(index) OUTPUT(index), (long2)(moved.even.s##index, moved.odd.s##index)

// A stage computes the columns from `begin` to `end` of one band of rows. `fixed` holds its numbers for the whole
// frame, and `band` those for this band: mostly which rows to read and write.
#define STAGE_PARAMETERS                                                                                              \
    global const int *fixed, global const int *band, global float *arena, global float *kept, int2 moment, int begin, \
        int end
