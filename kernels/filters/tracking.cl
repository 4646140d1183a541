INLINE Lanes likeness_of_colour(Lanes red, Lanes green, Lanes blue) {
    return 1.0f - root((red * red + green * green + blue * blue) * (1 / 3.0f));
}

INLINE void count_bright(Lanes value, Lanes threshold, Sheet census, Place at) {
    const Integers is_bright = value > threshold;
    if (any_lane(is_bright)) {
        add_to(census, 0, at, is_bright ? (Integers)1 : (Integers)0);
        add_to(census, 1, at, is_bright ? to_integers(columns_from(at.x)) : (Integers)0);
    }
}

// The point, the pixels, and the point's offset from the centre.
INLINE void settle_spot(Sheet report, Sheet folded, int least, int width, int height, Place at) {
    global float* const numbers = floats_in(report, 0);
    const Summary pixels = summary_of(folded, 0);
    numbers[3] = pixels.sum;
    if (pixels.sum >= least) {
        numbers[0] = summary_of(folded, 1).sum / pixels.sum;
        numbers[1] = pixels.moment / pixels.sum;
        numbers[2] = 1;
        numbers[4] = numbers[0] - (width - 1) * 0.5f;
        numbers[5] = numbers[1] - (height - 1) * 0.5f;
    }
}

// Each position is visited once, so the frame before can be replaced as it is read.
INLINE void count_changed(Lanes value, Lanes threshold, Sheet census, Sheet before, Place at) {
    const Lanes old = run_of(before, at.x, at.y);
    // Whole samples are compared as such, which spares their conversion.
    const Integers step = to_integers(value) - to_integers(old);
    const Integers has_changed = before.sample == SAMPLE_SINGLE ? magnitude(value - old) > threshold
                                                                : (step < 0 ? -step : step) > to_integers(threshold);
    put_run(before, at.x, at.y, value);
    if (any_lane(has_changed) && at.frame > 0) {
        const Integers column = to_integers(columns_from(at.x));
        add_to(census, 0, at, has_changed ? (Integers)1 : (Integers)0);
        raise_to(census, 1, at, has_changed ? at.width - column : (Integers)0);
        raise_to(census, 2, at, has_changed ? column : (Integers)0);
    }
}

// Two corners, and the fraction.
INLINE void settle_motion(Sheet report, Sheet folded, int least, int left, int top, int width, int height, Place at) {
    global float* const numbers = floats_in(report, 0);
    const Summary pixels = summary_of(folded, 0);
    numbers[6] = pixels.sum / width / height;
    if (pixels.sum >= least) {
        numbers[0] = left + width - summary_of(folded, 1).most;
        numbers[1] = top + pixels.first_row;
        numbers[3] = left + summary_of(folded, 2).most;
        numbers[4] = top + pixels.last_row;
        numbers[2] = numbers[5] = 1;
    }
}

INLINE Lanes harris(Lanes across, Lanes down, Lanes mixed, Lanes gain) {
    return (across * down - mixed * mixed - 0.04f * (across + down) * (across + down)) * gain;
}

// A peak beats the pixels of its 5x5 square that come before it, and is not beaten by any. None is on the
// very edge. `peaks` gets a row of scores and a row of
// positions; `tally` holds their number, and the best score so far. Positive floats are in the order of their bits.
INLINE void list_peaks(Lanes score, Lanes left, Lanes far_left, Lanes above, Lanes others, Lanes quality, Sheet peaks,
                       Sheet tally, int height, Place at) {
    volatile global int* const totals = cells_in(tally, 0);
    const Lanes least = greater(quality * as_float(GLIMPSE(totals + 1)), 1e-30f);
    const Integers is_peak = score >= greater(least, others) && score > greater(greater(left, far_left), above);
    if (any_lane(is_peak)) {
        SPILLED(int, scores, is_peak ? bits_of(score) : (Integers)0);
        FOR_EACH_COLUMN (x, at) {
            const int own = scores[x - at.x];
            const int place = own > 0 && x + 1 < at.width && at.y + 1 < height ? atomic_inc(totals) : peaks.width;
            if (place < peaks.width) {
                cells_in(peaks, 0)[place] = own;
                cells_in(peaks, 1)[place] = at.y << 14 | x;
                if (own > GLIMPSE(totals + 1)) {
                    atomic_max(totals + 1, own);
                }
            }
        }
    }
}

// Keeps the peaks that are good enough now that the best is known. Their number is the tally's third.
INLINE void prune_peaks(Lanes quality, Sheet kept, Sheet tally, Sheet peaks, int rankers, Place at) {
    FOR_EACH_COLUMN (column, at) {
        for (int index = at.y * at.width + column; index < min(cells_in(tally, 0)[0], peaks.width); index += rankers) {
            if (floats_in(peaks, 0)[index] >= first_lane(quality) * floats_in(tally, 0)[1]) {
                const int place = atomic_inc(cells_in(tally, 0) + 2);
                cells_in(kept, 0)[place] = cells_in(peaks, 0)[index];
                cells_in(kept, 1)[place] = cells_in(peaks, 1)[index];
            }
        }
    }
}

// A peak's place in the report is the number of better ones. Most find enough of those at once to give up.
INLINE void rank_peaks(Sheet report, Sheet peaks, Sheet tally, int rankers, Place at) {
    const int listed = cells_in(tally, 0)[2], wanted = report.width / 3;
    global const int *const scores = cells_in(peaks, 0), *const positions = cells_in(peaks, 1);
    FOR_EACH_COLUMN (column, at) {
        for (int index = column * (rankers / at.width) + at.y; index < listed; index += rankers) {
            const int score = scores[index], position = positions[index];
            int rank = 0;
            for (int start = 0; start < listed && rank < wanted; start += 32) {
                Integers better = 0;
#pragma unroll
                for (int first = start; first < start + 32; first += LANES) {
                    const Integers other = read_cells(scores, first);
                    // Without branches, so that a GPU can have all these reads under way at once.
                    const Integers wins =
                        (other > score) | ((other == score) & (read_cells(positions, first) < position));
                    better += wins & (columns_from(first - start) < (float)(listed - start)) & 1;
                }
                rank += sum_of_lanes(better);
            }
            if (rank < wanted) {
                vstore3((float3)(position & 16383, position >> 14, as_float(score)), rank, floats_in(report, 0));
            }
        }
    }
}
