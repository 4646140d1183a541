// Steps that several filters are made of.

INLINE Lanes product(Lanes a, Lanes b) {
    return a * b;
}

INLINE Lanes add_product(Lanes sum, Lanes a, Lanes b) {
    return sum + a * b;
}

INLINE Lanes weigh_two(Lanes a, Lanes weight_a, Lanes b, Lanes weight_b) {
    return a * weight_a + b * weight_b;
}

INLINE Lanes over_backdrop(Lanes value, Lanes alpha, Lanes backdrop) {
    return backdrop + (value - backdrop) * alpha;
}

INLINE Lanes frame_number(Place at) {
    return (float)at.frame;
}

INLINE Lanes framed(Lanes value, Lanes ground, int left, int top, int right, int bottom, Place at) {
    if (at.y < top || at.y >= bottom) {
        return ground;
    }
    if (at.x >= left && at.x + LANES <= right) {
        return value;
    }
    return columns_from(at.x) >= (float)left && columns_from(at.x) < (float)right ? value : ground;
}
