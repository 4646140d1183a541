INLINE uint stirred(uint bits) {
    bits = (bits ^ bits >> 16) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return bits ^ bits >> 16;
}

// Each row adds two runs of one table of Gaussian numbers, from places of its own. Their sum is Gaussian too, and
// hardly any two rows share it. The places differ in parity, so they are never the same.
INLINE Lanes with_noise(Lanes value, Lanes amount, Sheet numbers, int seed, int channel, Place at) {
    const uint bits = stirred(stirred(stirred(seed) + at.frame) + 4 * at.y + channel);
    global const float* const table = floats_in(numbers, 0) + at.x;
    return value + (read_row(table, bits & 32766) + read_row(table, (bits >> 16 & 32767) | 1)) * (amount * M_SQRT1_2_F);
}
