INLINE Lanes along_curve(Lanes position, Sheet curve, Place at) {
    return interpolated(curve, position, 0.0f);
}

// The colours are in entries. A cell is cut into six tetrahedra, each with one path along edges from its darkest corner
// to its brightest; the order of the three fractions picks the path.
INLINE Triple within_cube(Lanes red, Lanes green, Lanes blue, Sheet cube, int size, Place at) {
    Lanes fractions[3] = {red, green, blue};
    Integers corner = 0;
#pragma unroll
    for (int axis = 2; axis >= 0; --axis) {
        const Lanes position = clamped(fractions[axis], 0.0f, size - 1.0f);
        const Integers entry = bounded(to_integers(position), 0, size - 2);
        fractions[axis] = position - to_lanes(entry);
        corner = corner * size + entry;
    }
    const Lanes r = fractions[0], g = fractions[1], b = fractions[2];
    const Lanes high = greater(greater(r, g), b), low = lesser(lesser(r, g), b), middle = r + g + b - high - low;
    const int diagonal = 1 + size + size * size;
    const Integers red_step = 1, green_step = size, blue_step = size * size;
    SPILLED(int, first, corner);
    SPILLED(int, second, corner + (r == high ? red_step : g == high ? green_step : blue_step));
    SPILLED(int, third, corner + diagonal - (b == low ? blue_step : g == low ? green_step : red_step));
    SPILLED(float, first_share, 1.0f - high);
    SPILLED(float, second_share, high - middle);
    SPILLED(float, third_share, middle - low);
    SPILLED(float, last_share, low);
    global const float4* const entries = (global const float4*)cube.top;
    float4 colours[LANES] __attribute__((aligned(64)));
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) {
        global const float4* const darkest = entries + first[lane];
        colours[lane] = darkest[0] * first_share[lane] + entries[second[lane]] * second_share[lane] +
                        entries[third[lane]] * third_share[lane] + darkest[diagonal] * last_share[lane];
    }
    return triple(part_of_each(colours, 0), part_of_each(colours, 1), part_of_each(colours, 2));
}

INLINE Lanes unkeyed(Lanes u, Lanes v, Lanes key_u, Lanes key_v, Lanes similarity, Lanes steepness) {
    const Lanes distance = root(((u - key_u) * (u - key_u) + (v - key_v) * (v - key_v)) * 0.5f);
    return clamped((distance - similarity) * steepness, 0.0f, 1.0f);
}

INLINE void note_extremes(Lanes least, Lanes most, Sheet census, Place at) {
    raise_to(census, 0, at, rank_of(-least));
    raise_to(census, 1, at, rank_of(most));
}

// `range` gets the frame's own ends, the smoothed ends, and the gain and offset that stretch those.
INLINE void settle_range(Lanes smoothing, Sheet range, Sheet folded, Place at) {
    global float* const numbers = floats_in(range, 0);
    const float kept = at.frame == 0 ? 0.0f : first_lane(smoothing);
    for (int end = 0; end < 2; ++end) {
        numbers[end] = ranked(summary_of(folded, end).most) * (end == 0 ? -1 : 1);
        numbers[2 + end] = numbers[2 + end] * kept + numbers[end] * (1 - kept);
    }
    // A flat picture has no range to stretch.
    const bool is_flat = numbers[3] - numbers[2] < 1e-6f;
    numbers[4] = is_flat ? 1 : 1 / (numbers[3] - numbers[2]);
    numbers[5] = is_flat ? 0 : numbers[2];
}

INLINE Lanes stretched(Lanes sample, Lanes gain, Lanes offset, Sheet range, Place at) {
    return (sample * gain + (offset - floats_in(range, 0)[5])) * floats_in(range, 0)[4];
}
