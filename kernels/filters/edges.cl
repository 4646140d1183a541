// A negative threshold stands for none. The result is scaled like the samples, so `white` is what a mark is worth.
INLINE Lanes laplacian(Lanes centre, Lanes left, Lanes right, Lanes above, Lanes below, Lanes threshold, Lanes white) {
    const Lanes response = magnitude(4.0f * centre - ((left + right) + (above + below)));
    if (first_lane(threshold) < 0) {
        return response;
    }
    return response > threshold ? white : (Lanes)0.0f;
}

INLINE Lanes gradient_length(Lanes across, Lanes down, Lanes gain) {
    return root(across * across + down * down) * gain;
}
