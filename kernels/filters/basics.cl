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

// One step of a symmetric convolution.
INLINE Lanes add_tap_pair(Lanes sum, Lanes before, Lanes after, Lanes weight) {
    return sum + (before + after) * weight;
}

INLINE Lanes exceeds(Lanes value, Lanes level) {
    return value > level ? (Lanes)1.0f : (Lanes)0.0f;
}

INLINE Lanes least(Lanes a, Lanes b) {
    return lesser(a, b);
}

INLINE Lanes greatest(Lanes a, Lanes b) {
    return greater(a, b);
}

INLINE Lanes within(Lanes value, Lanes position, Lanes begin, Lanes end) {
    return position >= begin && position < end ? value : (Lanes)0.0f;
}
