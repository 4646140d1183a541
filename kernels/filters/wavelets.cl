// Of the blocks from (x, y) on. The signs are 1 for a sum, and -1 for a difference. Past an odd edge, samples repeat.
INLINE Lanes haar_blocks(Sheet source, int x, int y, Lanes across, float down) {
    const int lower = 2 * y + 1 < source.height ? 2 * y + 1 : 2 * y;
    if (x >= 0 && 2 * (x + LANES) <= source.width) {
        const Lanes low = run_of(source, 2 * x, 2 * y) + down * run_of(source, 2 * x, lower);
        const Lanes high = run_of(source, 2 * x + LANES, 2 * y) + down * run_of(source, 2 * x + LANES, lower);
        return (even_lanes(low, high) + across * odd_lanes(low, high)) * 0.25f;
    }
    const Lanes column = 2.0f * columns_from(x);
    const Lanes left = interpolated(source, column, 2.0f * y) + down * interpolated(source, column, (float)lower);
    const Lanes right =
        interpolated(source, column + 1.0f, 2.0f * y) + down * interpolated(source, column + 1.0f, (float)lower);
    return (left + across * right) * 0.25f;
}

// Bit 0 of `which` asks for the difference across, and bit 1 for the difference down.
INLINE Lanes haar_band(Lanes zero, Lanes which, Sheet source, Place at) {
    const int band = (int)first_lane(which);
    return haar_blocks(source, at.x, at.y, band & 1 ? -1.0f : 1.0f, band & 2 ? -1.0f : 1.0f) +
           (band != 0 ? zero : (Lanes)0.0f);
}

// An odd side has one sum more than it has differences.
INLINE Lanes haar_bands(Lanes zero, Lanes which, Sheet source, Place at) {
    const int width = (source.width + 1) / 2, height = (source.height + 1) / 2;
    const bool is_lower = at.y >= height;
    const int y = is_lower ? at.y - height : at.y;
    const float down = is_lower ? -1.0f : 1.0f;
    Lanes value = 0.0f;
    if (at.x < width) {
        value = haar_blocks(source, at.x, y, 1.0f, down) + (is_lower ? zero : (Lanes)0.0f);
    }
    if (at.x + LANES > width) {
        const Lanes detail = haar_blocks(source, at.x - width, y, -1.0f, down) + zero;
        value = at.x >= width ? detail : columns_from(at.x) < (float)width ? value : detail;
    }
    return value;
}

INLINE Lanes with_corner(Lanes value, Sheet corner, Place at) {
    return columns_from(at.x) < (float)corner.width ? run_of(corner, at.x, at.y) : value;
}

INLINE Lanes soft_threshold(Lanes detail, Lanes threshold) {
    return detail - clamped(detail, -threshold, threshold);
}

INLINE Lanes with_alternating(Lanes sum, Lanes difference, Lanes position) {
    return (to_integers(position) & 1) == 0 ? sum + difference : sum - difference;
}
