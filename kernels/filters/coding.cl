// The last steps before a store.

INLINE Lanes srgb_from_linear(Lanes light) {
    return light > 0.0031308f ? 1.055f * power(light, 1 / 2.4f) - 0.055f : 12.92f * light;
}

INLINE Lanes linear_from_srgb(Lanes value) {
    return value > 0.04045f ? power((value + 0.055f) * (1 / 1.055f), 2.4f) : value * (1 / 12.92f);
}
