// Whole numbers in memory, and reads from scattered places. kernels/wide/cells.cl offers the same names.

INLINE Integers bits_of(Lanes value) {
    return as_int(value);
}

INLINE Integers to_integers(Lanes value) {
    return (int)value;
}

typedef uint Unsigned;
#define unsigned_of as_uint
#define signed_of as_int

INLINE int sum_of_lanes(Integers value) {
    return value;
}

INLINE bool any_lane(Integers truths) {
    return truths != 0;
}

INLINE Integers read_cells(global const int* row, int x) {
    return row[x];
}

INLINE void write_cells(global int* row, int x, Integers value) {
    row[x] = value;
}

INLINE void write_bytes(global uchar* row, int x, Lanes value) {
    row[x] = value;
}

INLINE void ask_for(global const uchar* address) {}

INLINE void add_cells(global int* cell, Integers amount) {
    if (amount != 0) {
        atomic_add(cell, amount);
    }
}

INLINE void raise_cells(global int* cell, Integers level) {
    if (level > GLIMPSE(cell)) {
        atomic_max(cell, level);
    }
}

INLINE void raise_to_most(global int* cell, Integers level) {
    atomic_max(cell, level);
}

INLINE int two_samples(global const uchar* first, int bits) {
    global const ushort* const words = (global const ushort*)first;
    return bits == 8 ? first[0] | first[1] << 8 : as_int(words[0] | (uint)words[1] << 16);
}

INLINE void gather_squares(global const uchar* start, Integers offset, int step, int bits, Integers* upper,
                           Integers* lower) {
    *upper = two_samples(start + offset, bits);
    *lower = two_samples(start + offset + step, bits);
}

INLINE void gather_two_floats(global const uchar* start, Integers offset, Lanes* first, Lanes* second) {
    *first = ((global const float*)(start + offset))[0];
    *second = ((global const float*)(start + offset))[1];
}

#define SPILLED(Type, name, value) const Type name[1] = {value}

INLINE Lanes part_of_each(const float4* each, int part) {
    return part == 0 ? each->x : part == 1 ? each->y : part == 2 ? each->z : each->w;
}
