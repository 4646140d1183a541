// Fourier transforms for CPUs, on which VkFFT's kernels run one number at a time. Each lane has a line of its own:
// eight rows or columns are gathered, transformed in cache, and put back. pipeline/compute/cpu_fourier.cpp writes the
// tables.

#define LOOP static __attribute__((noinline))

// Eight real parts, then eight imaginary ones.
typedef float16 Waves;

INLINE Waves times_i(Waves value) {
    return (Waves)(-value.hi, value.lo);
}

INLINE Waves times(Waves value, float2 factor) {
    return value * factor.x + times_i(value) * factor.y;
}

// With a sign of -1, the conjugate. An inverse transform is a forward one between two of those.
INLINE Waves signed_by(Waves value, float sign) {
    return (Waves)(value.lo, value.hi * sign);
}

// Of the angles that the radices have, so that the compiler can drop the products with 0 and 1.
INLINE float cosine_of(int degrees) {
    const int folded = 180 - (degrees % 360 > 180 ? degrees % 360 - 180 : 180 - degrees % 360);
    const float sign = folded > 90 ? -1.0f : 1.0f;
    switch (folded > 90 ? 180 - folded : folded) {
        case 0:
            return sign;
        case 18:
            return sign * 0.9510565163f;
        case 30:
            return sign * 0.8660254038f;
        case 36:
            return sign * 0.8090169944f;
        case 45:
            return sign * M_SQRT1_2_F;
        case 54:
            return sign * 0.5877852523f;
        case 60:
            return sign * 0.5f;
        case 72:
            return sign * 0.3090169944f;
        default:
            return 0.0f;
    }
}

// One step of Stockham's way, in which no reordering is left at the end. `run` is the product of the radices so far.
INLINE void split(global const Waves* restrict from, global Waves* restrict to, global const float2* restrict roots,
                  int length, int run, int radix) {
    const int part = length / radix;
    for (int first = 0; first < part; first += run) {
        for (int at = 0; at < run; ++at) {
            global const Waves* const in = from + first + at;
            global Waves* const out = to + radix * first + at;
            Waves sums[4], differences[4];
#pragma unroll
            for (int term = 1; 2 * term < radix; ++term) {
                sums[term] = in[term * part] + in[(radix - term) * part];
                differences[term] = in[term * part] - in[(radix - term) * part];
            }
            // The results `index` and `radix - index` differ only in the sign of their sines.
#pragma unroll
            for (int index = 0; 2 * index <= radix; ++index) {
                Waves even = radix % 2 != 0 ? in[0] : in[0] + in[radix / 2 * part] * cosine_of(180 * index), odd = 0.0f;
#pragma unroll
                for (int term = 1; 2 * term < radix; ++term) {
                    even += sums[term] * cosine_of(360 / radix * term * index);
                    odd += differences[term] * cosine_of(360 / radix * term * index + 270);
                }
                out[index * run] = index == 0 ? even : times(even - times_i(odd), roots[first * index]);
                if (index > 0 && 2 * index < radix) {
                    out[(radix - index) * run] = times(even + times_i(odd), roots[first * (radix - index)]);
                }
            }
        }
    }
}

// A worker's memory, and the tables for the lines of one axis.
typedef struct {
    global Waves* line;
    global Waves* spare;
    global float2* response;
    int length;
    // The same, or if that has a prime factor above 5, the length in which it is done as a convolution.
    int padded;
    global const float2* roots;
    global const float2* chirp;
} Bench;

LOOP void transform_padded(Bench* bench) {
    for (int run = 1; run < bench->padded;) {
        global Waves* const from = bench->line;
#define SPLIT(radix)                                                        \
    if (bench->padded / run % radix == 0) {                                 \
        split(from, bench->spare, bench->roots, bench->padded, run, radix); \
        run *= radix;                                                       \
    }
        SPLIT(8) else SPLIT(6) else SPLIT(5) else SPLIT(4) else SPLIT(3) else SPLIT(2) bench->line = bench->spare;
        bench->spare = from;
    }
}

// Bluestein's way, for the other lengths: a convolution with a chirp, between two products with it.
LOOP void transform_line(Bench* bench) {
    if (bench->padded == bench->length) {
        transform_padded(bench);
        return;
    }
    for (int at = 0; at < bench->padded; ++at) {
        bench->line[at] = at < bench->length ? times(bench->line[at], bench->chirp[at]) : (Waves)0.0f;
    }
    transform_padded(bench);
    for (int at = 0; at < bench->padded; ++at) {
        bench->line[at] = signed_by(times(bench->line[at], bench->response[at]), -1.0f);
    }
    transform_padded(bench);
    for (int at = 0; at < bench->length; ++at) {
        bench->line[at] = times(signed_by(bench->line[at], -1.0f), bench->chirp[at]);
    }
}

LOOP void find_response(Bench* bench) {
    for (int at = 0; at < bench->padded; ++at) {
        const int distance = at < bench->length ? at : bench->padded - at;
        const float2 chirp = distance < bench->length ? bench->chirp[distance] : (float2)0.0f;
        bench->line[at] = (Waves)((float8)chirp.x, (float8)-chirp.y) / (float)bench->padded;
    }
    transform_padded(bench);
    for (int at = 0; at < bench->padded; ++at) {
        bench->response[at] = bench->line[at].s08;
    }
}

// A real row is transformed as half as many complex numbers. This leads from that spectrum to the row's own, and with
// twice the gain, back between their conjugates.
LOOP void untangle(global Waves* line, global const float2* half_roots, int length, float gain) {
    for (int at = 0; 2 * at <= length; ++at) {
        const Waves own = line[at], mirrored = signed_by(line[length - at], -1.0f);
        const Waves even = (own + mirrored) * gain, odd = times_i(times(own - mirrored, half_roots[at] * gain));
        line[at] = even - odd;
        line[length - at] = signed_by(even + odd, -1.0f);
    }
}

// Three turns of shuffles that are one instruction each.
INLINE void transpose(float8* square) {
    float8 pairs[8], fours[8];
#pragma unroll
    for (int at = 0; at < 8; at += 2) {
        pairs[at] = SHUFFLE(square[at], square[at + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[at + 1] = SHUFFLE(square[at], square[at + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma unroll
    for (int at = 0; at < 4; ++at) {
        const int from = at / 2 * 4 + at % 2;
        fours[2 * at] = SHUFFLE(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[2 * at + 1] = SHUFFLE(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma unroll
    for (int at = 0; at < 4; ++at) {
        square[at] = (float8)(fours[at].lo, fours[at + 4].lo);
        square[at + 4] = (float8)(fours[at].hi, fours[at + 4].hi);
    }
}

// The first `count` numbers of eight rows, four at a time. The last of the `rows` stands in for those that are missing.
#define EACH_ROW _Pragma("unroll") for (int row = 0; row < 8; ++row)
#define ROW_PIECE *(global Floats8*)(top + (row < rows ? row : rows - 1) * stride + 2 * x)

LOOP void gather_rows(global float* top, long stride, int rows, int count, float sign, global Waves* line) {
    for (int x = 0; x < count; x += 4) {
        float8 square[8];
        EACH_ROW {
            square[row] = ROW_PIECE;
        }
        transpose(square);
        EACH_ROW {
            ((global float8*)(line + x))[row] = row % 2 == 0 ? square[row] : square[row] * sign;
        }
    }
}

LOOP void scatter_rows(global float* top, long stride, int rows, int count, float sign, global const Waves* line) {
    for (int x = 0; x < count; x += 4) {
        float8 square[8];
        EACH_ROW {
            square[row] = ((global const float8*)(line + x))[row] * (row % 2 == 0 ? 1.0f : sign);
        }
        transpose(square);
        EACH_ROW {
            ROW_PIECE = square[row];
        }
    }
}

LOOP void transform_rows(Bench* bench, global float* top, long stride, int rows, float sign, bool is_real) {
    const int length = bench->length;
    global const float2* const half_roots = bench->chirp + length;
    const bool to_real = is_real && sign < 0, from_real = is_real && sign > 0;
    gather_rows(top, stride, rows, length + to_real, sign, bench->line);
    if (to_real) {
        bench->line[0].hi = bench->line[length].hi = 0.0f;
        untangle(bench->line, half_roots, length, 1.0f);
    }
    transform_line(bench);
    if (from_real) {
        bench->line[length] = bench->line[0];
        untangle(bench->line, half_roots, length, 0.5f);
    }
    scatter_rows(top, stride, rows, length + from_real, sign, bench->line);
}

LOOP void transform_columns(Bench* bench, global float* top, long stride, float sign) {
    const int length = bench->length;
    for (int y = 0; y < length; ++y) {
        // No prefetcher follows steps of whole rows.
        __builtin_prefetch(top + (y + 24) * stride, 0, 2);
        const Waves numbers = *(global const Floats16*)(top + y * stride);
        bench->line[y] = signed_by((Waves)(numbers.even, numbers.odd), sign);
    }
    transform_line(bench);
    for (int y = 0; y < length; ++y) {
        __builtin_prefetch(top + (y + 24) * stride, 0, 2);
        *(global Floats16*)(top + y * stride) = signed_by(bench->line[y], sign).s08192a3b4c5d6e7f;
    }
}

// `table` has the roots of unity for `padded`, the chirp, and the roots for twice `length`. Each group has three times
// `room` in `scratch`, and takes its share of the `count` lines.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transform_lines(
    global float* arena, long offset, long stride, float sign, global Waves* scratch, int room,
    global const float2* table, int length, int padded, int count, int are_rows, int is_real) {
    const int group = get_group_id(0), groups = get_num_groups(0), blocks = (count + 7) / 8;
    global Waves* const own = scratch + 3L * room * group;
    Bench bench = {own, own + room, (global float2*)(own + 2 * room), length, padded, table, table + padded};
    if (padded != length) {
        find_response(&bench);
    }
    for (int first = 8 * (blocks * group / groups); first < 8 * (blocks * (group + 1) / groups); first += 8) {
        if (are_rows) {
            transform_rows(&bench, arena + offset + first * stride, stride, count - first, sign, is_real);
        } else {
            transform_columns(&bench, arena + offset + 2 * first, stride, sign);
        }
    }
}
