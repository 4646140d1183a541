// Samples in memory to lanes and back, one pixel at a time. A name ends in the samples to a cell.

#define LOAD(name, Sample, step)                                   \
    INLINE Lanes name(global const uchar* row, int x, int index) { \
        return ((global const Sample*)row)[x * step + index];      \
    }
LOAD(load_byte_1, uchar, 1)
LOAD(load_byte_2, uchar, 2)
LOAD(load_byte_3, uchar, 3)
LOAD(load_byte_4, uchar, 4)
LOAD(load_word_1, ushort, 1)
LOAD(load_word_2, ushort, 2)
LOAD(load_word_3, ushort, 3)
LOAD(load_word_4, ushort, 4)

INLINE Lanes load_half_1(global const uchar* row, int x, int index) {
    return finite_half(((global const ushort*)row)[x]);
}
INLINE Lanes load_single_1(global const uchar* row, int x, int index) {
    return finite_single(((global const int*)row)[x]);
}

#define BYTE(value) (uchar) clamp(value, 0.0f, 255.0f)
#define WORD(value) (ushort)((uint)clamp(value, 0.0f, (float)((1 << depth) - 1)) << shift)
#define STORE(name, statement, ...)                                                            \
    INLINE void name(global uchar* row, int x, int width, int depth, int shift, __VA_ARGS__) { \
        if (x < width) {                                                                       \
            statement;                                                                         \
        }                                                                                      \
    }
STORE(store_byte_1, row[x] = BYTE(a), Lanes a)
STORE(store_byte_2, ((global uchar2*)row)[x] = (uchar2)(BYTE(a), BYTE(b)), Lanes a, Lanes b)
STORE(store_byte_3, vstore3((uchar3)(BYTE(a), BYTE(b), BYTE(c)), x, row), Lanes a, Lanes b, Lanes c)
STORE(store_byte_4, ((global uchar4*)row)[x] = (uchar4)(BYTE(a), BYTE(b), BYTE(c), BYTE(d)), Lanes a, Lanes b, Lanes c,
      Lanes d)
STORE(store_word_1, ((global ushort*)row)[x] = WORD(a), Lanes a)
STORE(store_word_2, ((global ushort2*)row)[x] = (ushort2)(WORD(a), WORD(b)), Lanes a, Lanes b)
STORE(store_word_3, vstore3((ushort3)(WORD(a), WORD(b), WORD(c)), x, (global ushort*)row), Lanes a, Lanes b, Lanes c)
STORE(store_word_4, ((global ushort4*)row)[x] = (ushort4)(WORD(a), WORD(b), WORD(c), WORD(d)), Lanes a, Lanes b,
      Lanes c, Lanes d)
STORE(store_half_1, vstore_half(clamp(a, -65504.0f, 65504.0f), x, (global half*)row), Lanes a)
STORE(store_single_1, ((global float*)row)[x] = a, Lanes a)
