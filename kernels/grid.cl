// The schedule for GPUs. A work-item computes one block of columns of one band, and the stages that share a launch lie
// one below another in it. Stages hand whole frames on through the arena. pipeline/plan/grid.cpp writes the tables.

#define STAGE INLINE void

INLINE int column(int x, int width, int border) {
    return inside(x, width, border);
}

INLINE long row_offset(int y, long stride, long2 moved) {
    return y * stride;
}

INLINE void extend_row(global float* row, int begin, int end, int width, int left, int right, int border) {}

typedef struct {
    // Its rows of work-items.
    int top;
    int bottom;
    int call;
    int width;
    int block;
    int fixed;
    int bands;
    int first_band;
    int band_length;
} Header;

#define STAGE_ARGUMENTS table + stage.fixed, band, arena, arena, moment, x, x + 1

#define PASS(name, ...)                                                                              \
    kernel void name(KERNEL_PARAMETERS) {                                                            \
        global const Header* next = (global const Header*)(table + header);                          \
        const int y = get_global_id(1);                                                              \
        while (y >= next->bottom) {                                                                  \
            ++next;                                                                                  \
        }                                                                                            \
        const Header stage = *next;                                                                  \
        const int x = get_global_id(0) * stage.block;                                                \
        if (x < stage.width && y - stage.top < stage.bands) {                                        \
            global const int* band = table + stage.first_band + (y - stage.top) * stage.band_length; \
            switch (stage.call) { __VA_ARGS__ }                                                      \
        }                                                                                            \
    }
