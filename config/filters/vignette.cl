// Darkens the corners. It gives Lanes, so it runs on luma, or on each of R, G and B.
// parameter strength 0.6 0 1 How dark the corners get

INLINE Lanes vignette(Lanes value, Lanes x, Lanes y, Lanes width, Lanes height, Lanes strength) {
    const Lanes across = (x + 0.5f) / width - 0.5f;
    const Lanes down = (y + 0.5f) / height - 0.5f;
    return value * (1.0f - strength * 2.0f * (across * across + down * down));
}
