// Shows brightness as colour, as thermal cameras do. It gives a Triple, which is red, green and blue.
// parameter coldest 0 0 1 The luma that becomes dark blue
// parameter hottest 1 0 1 The luma that becomes dark red

INLINE Lanes peak_at(Lanes heat, float middle) {
    return clamped(1.5f - 4.0f * magnitude(heat - middle), 0.0f, 1.0f);
}

INLINE Triple false_colour(Lanes luma, Lanes coldest, Lanes hottest) {
    const Lanes heat = clamped((luma - coldest) / greater(hottest - coldest, 0.001f), 0.0f, 1.0f);
    return triple(peak_at(heat, 0.75f), peak_at(heat, 0.5f), peak_at(heat, 0.25f));
}
