// The schedule for CPUs. Each worker takes tiles of the frame in turn and follows a list of steps down each one; a step
// is one band of one stage. Stages hand rows on through the worker's own part of the arena, which stays in cache.
// pipeline/plan/strips.cpp writes the tables.

#define STAGE static __attribute__((noinline, min_vector_width(512))) void

// Kept rows carry their borders with them, so a read never has to be redirected.
INLINE int column(int x, int width, int border) {
    return x;
}

// Reads run past the end of a row, so a row that ends where a frame's memory does is read from a copy.
INLINE long row_offset(int y, long stride, long2 moved) {
    return y == moved.x ? moved.y : y * stride;
}

INLINE void extend_row(global float* line, int begin, int end, int width, int left, int right, int border) {
    global Lane* row = (global Lane*)line;
    if (begin == 0) {
        for (int x = -left; x < 0; ++x) {
            row[x] = row[inside(x, width, border)];
        }
    }
    if (end >= width) {
        for (int x = width; x < width + right; ++x) {
            row[x] = row[inside(x, width, border)];
        }
    }
}

typedef struct {
    int workers;
    int first_line;
    int lines_each;
    int tasks;
} Header;

typedef struct {
    int steps;
    int spans;
} Task;

typedef struct {
    int begin;
    int end;
    int fixed;
    int band_length;
} Span;

// The arena's first line. The last group to leave zeroes it for the next launch.
typedef struct {
    int arrived;
    int taken;
    int left;
} Counters;

#define STAGE_ARGUMENTS table + span->fixed, step + 1, arena, kept, moment, span->begin, span->end

// The driver decides which thread runs which group, so there are more groups than workers and the first to arrive
// do the work.
#define PASS(name, ...)                                                                                  \
    kernel __attribute__((reqd_work_group_size(1, 1, 1))) void name(KERNEL_PARAMETERS) {                 \
        global const Header* pass = (global const Header*)(table + header);                              \
        global const Task* tasks = (global const Task*)(pass + 1);                                       \
        volatile global Counters* counters = (volatile global Counters*)arena;                           \
        const int worker = atomic_inc(&counters->arrived);                                               \
        for (int task; worker < pass->workers && (task = atomic_inc(&counters->taken)) < pass->tasks;) { \
            global float* kept = line_at(arena, pass->first_line + worker * pass->lines_each);           \
            for (global const int* step = table + tasks[task].steps; *step >= 0;) {                      \
                global const Span* span = (global const Span*)(table + tasks[task].spans) + *step;       \
                switch (*step) { __VA_ARGS__ }                                                           \
                step += 1 + span->band_length;                                                           \
            }                                                                                            \
        }                                                                                                \
        if (atomic_inc(&counters->left) == (int)get_num_groups(0) - 1) {                                 \
            atomic_xchg(&counters->arrived, 0);                                                          \
            atomic_xchg(&counters->taken, 0);                                                            \
            atomic_xchg(&counters->left, 0);                                                             \
        }                                                                                                \
    }
