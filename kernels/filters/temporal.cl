// A row of the second field stays as far as nothing round it has changed, and is else taken from the first field.
INLINE Lanes deinterlaced(Lanes own, Lanes above, Lanes below, Lanes far_above, Lanes far_below, Lanes own_before,
                          Lanes above_before, Lanes below_before, int height, int assumed, Place at) {
    const int fields = at.fields != 0 ? at.fields : assumed;
    if (fields == 0 || (at.y & 1) == fields - 1 || height == 1) {
        return own;
    }
    // Beyond the edges the mirrored rows belong to the wrong field.
    Lanes guess = (above + below) * 0.5625f - (far_above + far_below) * 0.0625f;
    if (at.y < 3 || at.y + 3 >= height) {
        guess = at.y == 0 ? below : at.y + 1 == height ? above : (above + below) * 0.5f;
    }
    if (at.frame == 0) {
        return guess;
    }
    const Lanes change =
        greater(magnitude(own - own_before), greater(magnitude(above - above_before), magnitude(below - below_before)));
    return clamped(guess, own - 2.0f * change, own + 2.0f * change);
}

// From 1 for no difference to 0 where `strictness` times its square is 1.
INLINE Lanes likeness(Lanes difference, Lanes strictness) {
    return greater(1.0f - difference * difference * strictness, 0.0f);
}

INLINE Lanes mean_of_alike(Lanes centre, Lanes strictness, Lanes a, Lanes b, Lanes c, Lanes d, Lanes e, Lanes f,
                           Lanes g, Lanes h) {
    const Lanes around[8] = {a, b, c, d, e, f, g, h};
    Lanes sum = 0.0f, total = 1.0f;
#pragma unroll
    for (int index = 0; index < 8; ++index) {
        const Lanes difference = around[index] - centre;
        const Lanes weight = likeness(difference, strictness);
        sum += weight * difference;
        total += weight;
    }
    return centre + sum / total;
}

INLINE Lanes settled_with(Lanes now, Lanes before, Lanes strictness, Place at) {
    return now + (at.frame == 0 ? 0.0f : 0.75f) * likeness(before - now, strictness) * (before - now);
}
