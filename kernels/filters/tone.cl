// Values below black have no power, so they pass as they are.
INLINE Lanes tone(Lanes value, Lanes gain, Lanes offset, Lanes exponent) {
    const Lanes linear = value * gain + offset;
    if (first_lane(exponent) == 1.0f) {
        return linear;
    }
    return linear > 0.0f ? power(linear, exponent) : linear;
}
