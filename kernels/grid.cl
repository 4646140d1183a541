// The schedule for GPUs. Each stage is a kernel, and a work-item computes one block of columns of one band. Stages
// hand whole frames on through the arena. pipeline/plan/grid.cpp writes the tables.

#define STAGE INLINE void

INLINE int column(int x, int width, int border) {
    return inside(x, width, border);
}

INLINE long row_offset(int y, long stride, long2 moved) {
    return y * stride;
}

INLINE void extend_row(global float* row, int begin, int end, int width, int left, int right, int border) {}

typedef struct {
    int width;
    int block;
    int bands;
    int fixed;
    int band_length;
} Header;

#define STAGE_ARGUMENTS table + stage->fixed, band, arena, arena, moment, x, x + 1

#define PASS(name, ...)                                                                                      \
    kernel void name(KERNEL_PARAMETERS) {                                                                    \
        global const Header* stage = (global const Header*)(table + header);                                 \
        const int x = get_global_id(0) * stage->block;                                                       \
        if (x < stage->width && (int)get_global_id(1) < stage->bands) {                                      \
            global const int* band = (global const int*)(stage + 1) + get_global_id(1) * stage->band_length; \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
