// One pixel at a time, in standard OpenCL C 1.2. kernels/wide/lanes.cl offers the same names.

#define LANES 1
typedef float Lane;
typedef float Lanes;
typedef int Integers;

INLINE Lanes from_bits(Integers bits) {
    return as_float(bits);
}
INLINE Lanes to_lanes(Integers value) {
    return value;
}
INLINE float first_lane(Lanes value) {
    return value;
}
INLINE Lanes columns_from(int x) {
    return x;
}

INLINE Lanes lesser(Lanes a, Lanes b) {
    return fmin(a, b);
}
INLINE Lanes greater(Lanes a, Lanes b) {
    return fmax(a, b);
}
INLINE Lanes magnitude(Lanes value) {
    return fabs(value);
}
INLINE Lanes root(Lanes value) {
    return sqrt(value);
}
INLINE Lanes whole_part(Lanes value) {
    return trunc(value);
}
INLINE Lanes logarithm(Lanes base) {
    return log2(fmax(base, FLT_MIN));
}

INLINE Lanes exponential(Lanes exponent) {
    return exp2(exponent);
}

INLINE Lanes interleave_low(Lanes even, Lanes odd) {
    return even;
}
INLINE Lanes interleave_high(Lanes even, Lanes odd) {
    return odd;
}
INLINE Lanes even_lanes(Lanes low, Lanes high) {
    return low;
}

INLINE Lanes odd_lanes(Lanes low, Lanes high) {
    return high;
}

INLINE Lanes read_row(global const float* row, int x) {
    return row[x];
}
INLINE void write_row(global float* row, int x, Lanes value) {
    row[x] = value;
}

// `firsts` and `weights` belong to the lanes from one column on; the taps come in `groups` of four.
INLINE Lanes weigh_columns(global const float* row, global const int* firsts, global const float* weights, int groups,
                           int pairing, int width, int border) {
    float sum = 0;
    for (int tap = 0; tap < 4 * groups; ++tap) {
        sum += row[inside(*firsts + tap, width, border)] * weights[tap];
    }
    return sum;
}
