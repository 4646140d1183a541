INLINE Lanes weigh_position(Lanes x, Lanes y, Lanes across, Lanes down, Lanes constant_part) {
    return x * across + (y * down + constant_part);
}

INLINE Triple projected(Lanes x, Lanes y, Lanes divisor) {
    const Lanes factor = 1.0f / greater(divisor, 1e-6f);
    return triple(x * factor, y * factor, 0.0f);
}

INLINE Triple radially_moved(Lanes x, Lanes y, Lanes k1, Lanes k2) {
    const Lanes square = x * x + y * y;
    const Lanes factor = 1.0f + square * (k1 + square * k2);
    return triple(x * factor, y * factor, 0.0f);
}

// Where a ray falls, in radians from the lens's axis.
INLINE Triple through_fisheye(Lanes x, Lanes y, Lanes z) {
    const Lanes off_axis = greater(root(x * x + y * y), 1e-12f);
    const Lanes factor = angle_of(z, off_axis) / off_axis;
    return triple(x * factor, y * factor, 0.0f);
}

// Below 0 if the position is outside.
INLINE Lanes depth_within(Lanes x, Lanes y, Lanes middle_x, Lanes middle_y, Lanes half_width, Lanes half_height) {
    return lesser(half_width - magnitude(x - middle_x), half_height - magnitude(y - middle_y));
}

INLINE Lanes sampled(Lanes x, Lanes y, Lanes depth, Lanes black, Sheet source, Place at) {
    if (!any_lane(depth >= 0.0f)) {
        return black;
    }
    return depth >= 0.0f ? interpolated(source, x, y) : black;
}
