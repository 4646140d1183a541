// The unit vector and the length, or zeroes.
INLINE Triple direction_of(Lanes across, Lanes down, Lanes gain) {
    const Lanes length = root(across * across + down * down);
    const Lanes factor = 1.0f / greater(length, 1e-15f);
    return triple(across * factor, down * factor, lesser(length * gain, 1.5f));
}

INLINE Integers rounded(Lanes value) {
    return to_integers(value + (value < 0.0f ? (Lanes)-0.5f : (Lanes)0.5f));
}

// The offset of a vote's cell, or -1 if it has none.
INLINE Integers cell_for(Sheet votes, Integers x, Integers y, Integers is_cast) {
    return is_cast && x >= 0 && y >= 0 && x < votes.width && y < votes.height ? y * (votes.stride / 4) + x
                                                                              : (Integers)-1;
}

INLINE void cast_votes(Lanes across, Lanes down, Lanes length, Lanes radius, Lanes scale, Sheet votes, int count_bits,
                       Place at) {
    const Integers is_cast = length > 0.0f && is_counted(at);
    if (any_lane(is_cast)) {
        const Integers x = to_integers(columns_from(at.x)), dx = rounded(across * radius), dy = rounded(down * radius);
        SPILLED(int, ahead, cell_for(votes, x + dx, at.y + dy, is_cast));
        SPILLED(int, behind, cell_for(votes, x - dx, at.y - dy, is_cast));
        SPILLED(int, vote, (rounded(length * scale) << count_bits) + 1);
        for (int lane = 0; lane < LANES; ++lane) {
            if (ahead[lane] >= 0) {
                atomic_add(cells_in(votes, 0) + ahead[lane], vote[lane]);
            }
            if (behind[lane] >= 0) {
                atomic_add(cells_in(votes, 0) + behind[lane], -vote[lane]);
            }
        }
    }
}

// `share` is one over kappa.
INLINE Lanes count_votes(Lanes share, Lanes unit, Lanes alpha, Sheet votes, int count_bits, Place at) {
    const Integers cells = read_cells(cells_in(votes, at.y), at.x);
    const Integers strength = (cells + (1 << (count_bits - 1))) >> count_bits;
    const Lanes agreement = lesser(magnitude(to_lanes(cells - (strength << count_bits))) * share, 1.0f);
    const Lanes strictness = first_lane(alpha) == 2.0f ? agreement * agreement : power(agreement, alpha);
    return to_lanes(strength) * (unit * share) * strictness;
}

// A score gives up its last ten bits to its column, whose other four are those of its cell.
INLINE void note_peaks(Lanes symmetry, Sheet census, Place at) {
    const Integers level = (bits_of(magnitude(symmetry)) & ~1023) | to_integers(columns_from(at.x)) >> 4;
    raise_to(census, 0, at, symmetry > 1e-20f ? level : (Integers)0);
    raise_to(census, 1, at, symmetry < -1e-20f ? level : (Integers)0);
}

INLINE void settle_peaks(Sheet report, Sheet folded, Place at) {
    for (int point = 0; point < 2; ++point) {
        const Summary peak = summary_of(folded, point);
        vstore3((float3)((peak.most & 1023) << 4 | peak.most_lane, peak.most_row, as_float(peak.most & ~1023)), point,
                floats_in(report, 0));
    }
}

INLINE Lanes shown_about_grey(Lanes symmetry, Sheet report, Place at) {
    return 0.5f + symmetry * (0.5f / fmax(fmax(floats_in(report, 0)[2], floats_in(report, 0)[5]), 1e-20f));
}

// Each lane follows one ray. Its edge is the centroid of the first run of steps that pass the threshold in one
// direction, each weighed by how far it passes.
INLINE void follow_rays(Lanes threshold, Sheet report, Sheet luma, Sheet seeds, int length, Place at) {
    global const float* const seed = floats_in(seeds, 0) + 3;
    const Triple heading = unit_vector(columns_from(at.x) / (float)at.width);
    Lanes recent[6];
    for (int index = 0; index < 6; ++index) {
        recent[index] = interpolated(luma, seed[0], seed[1]);
    }
    Lanes weight = 0.0f, moment = 0.0f, sign = 0.0f;
    Integers goes_on = is_counted(at) && (Lanes)seed[2] > 0.0f;
    for (int radius = 1; radius <= length + 3 && any_lane(goes_on); ++radius) {
        const Lanes x = seed[0] + heading.first * (float)radius, y = seed[1] + heading.second * (float)radius;
#pragma unroll
        for (int index = 0; index < 5; ++index) {
            recent[index] = recent[index + 1];
        }
        recent[5] = interpolated(luma, x, y);
        const Lanes rise = ((recent[3] + recent[4] + recent[5]) - (recent[0] + recent[1] + recent[2])) * (1 / 3.0f);
        sign = weight > 0.0f ? sign : rise < 0.0f ? (Lanes)-1.0f : (Lanes)1.0f;
        const Lanes excess = greater(rise * sign - threshold, 0.0f);
        goes_on = goes_on && (weight == 0.0f || excess > 0.0f) && lesser(x, y) > -1.0f && x < (float)luma.width &&
                  y < (float)luma.height;
        weight += goes_on ? excess : (Lanes)0.0f;
        moment += goes_on ? excess * (radius - 2.5f) : (Lanes)0.0f;
    }
    const Lanes distance = moment / greater(weight, 1e-20f);
    SPILLED(float, xs, seed[0] + heading.first * distance);
    SPILLED(float, ys, seed[1] + heading.second * distance);
    SPILLED(float, weights, weight);
    FOR_EACH_COLUMN (ray, at) {
        vstore3((float3)(xs[ray - at.x], ys[ray - at.x], weights[ray - at.x]), ray, floats_in(report, 0));
    }
}
