// The curves of BT.2100. Light is counted in whites of 203 cd/m².

#define PQ_M1 0.1593017578125f
#define PQ_M2 78.84375f
#define PQ_C1 0.8359375f
#define PQ_C2 18.8515625f
#define PQ_C3 18.6875f
#define HLG_A 0.17883277f
#define HLG_B 0.28466892f
#define HLG_C 0.55991073f

// A least-squares fit of the light's fourth root to the code's square root, good to 0.07% from 0.1 cd/m² up.
// It is far cheaper than the curve's two powers.
INLINE Lanes from_pq(Lanes code) {
    const Lanes t = 2.0f * root(clamped(code, 0.0f, 1.0f)) - 1.0f, t2 = t * t;
    const Lanes odd = 0.7025124f + t2 * (0.3751651f + t2 * (0.1873422f + t2 * (-0.0180728f + t2 * 0.0769664f)));
    const Lanes even = 0.3991889f + t2 * (0.5490463f + t2 * (0.2477965f + t2 * (0.0680052f + t2 * 0.0612214f)));
    const Lanes square = (even + t * odd) * (even + t * odd);
    return square * square;
}

INLINE Lanes to_pq(Lanes light) {
    const Lanes raised = power(light * (203 / 10000.0f), PQ_M1);
    return power((PQ_C1 + PQ_C2 * raised) / (1.0f + PQ_C3 * raised), PQ_M2);
}

INLINE Triple light_from_pq(Lanes red, Lanes green, Lanes blue) {
    return triple(from_pq(red), from_pq(green), from_pq(blue));
}

INLINE Triple pq_from_light(Lanes red, Lanes green, Lanes blue) {
    return triple(to_pq(red), to_pq(green), to_pq(blue));
}

INLINE Lanes scene_from_hlg(Lanes given) {
    const Lanes code = clamped(given, 0.0f, 1.0f);
    return code <= 0.5f ? code * code * (1 / 3.0f)
                        : (exponential((code - HLG_C) * (M_LOG2E_F / HLG_A)) + HLG_B) * (1 / 12.0f);
}

INLINE Lanes hlg_from_scene(Lanes scene) {
    return scene <= 1 / 12.0f ? root(3.0f * scene) : logarithm(12.0f * scene - HLG_B) * (HLG_A * M_LN2_F) + HLG_C;
}

INLINE Lanes luminance_2020(Lanes red, Lanes green, Lanes blue) {
    return 0.2627f * red + 0.678f * green + 0.0593f * blue;
}

// As a screen of 1000 cd/m² shows it.
INLINE Triple light_from_hlg(Lanes red, Lanes green, Lanes blue) {
    const Triple scene = triple(scene_from_hlg(red), scene_from_hlg(green), scene_from_hlg(blue));
    const Lanes gain = power(luminance_2020(scene.first, scene.second, scene.third), 0.2f) * (1000 / 203.0f);
    return triple(scene.first * gain, scene.second * gain, scene.third * gain);
}

INLINE Triple hlg_from_light(Lanes red, Lanes green, Lanes blue) {
    const Lanes gain = power(luminance_2020(red, green, blue) * (203 / 1000.0f), -0.2f / 1.2f) * (203 / 1000.0f);
    return triple(hlg_from_scene(red * gain), hlg_from_scene(green * gain), hlg_from_scene(blue * gain));
}

INLINE Triple light_from_sdr(Lanes red, Lanes green, Lanes blue) {
    return triple(power(red, 2.4f), power(green, 2.4f), power(blue, 2.4f));
}

// BT.2390's knee, on the brightest of the three so that hues stay. `peak` is the source's in PQ, and `top` is white's
// share of that.
INLINE Triple tone_mapped(Lanes red, Lanes green, Lanes blue, Lanes peak, Lanes top) {
    const Lanes brightest = greater(greater(red, green), greater(blue, 1e-6f));
    const Lanes light_at_knee = from_pq((1.5f * top - 0.5f) * peak);
    Lanes gain = 1.0f;
    if (any_lane(brightest > light_at_knee)) {
        const Lanes level = lesser(to_pq(brightest) / peak, 1.0f);
        const Lanes knee = 1.5f * top - 0.5f;
        // With this knee, the recommendation's spline comes to a plain cubic.
        const Lanes rest = (1.0f - level) / (1.0f - knee);
        gain = level > knee ? from_pq((top - (top - knee) * rest * rest * rest) * peak) / brightest : gain;
    }
    return triple(power(red * gain, 1 / 2.4f), power(green * gain, 1 / 2.4f), power(blue * gain, 1 / 2.4f));
}
