// `points` has x, y and a weight for each. The ends are included.

INLINE void fill_marks(Sheet marks, int left, int top, int right, int bottom) {
    for (int y = max(top, 0); y <= min(bottom, marks.height - 1); ++y) {
        for (int x = max(left, 0); x <= min(right, marks.width - 1); ++x) {
            put_level(marks, x, y, 1);
        }
    }
}

INLINE void mark_crosses(Sheet marks, Sheet points, int arm, int thickness, Place at) {
    FOR_EACH_COLUMN (index, at) {
        global const float* const point = floats_in(points, 0) + 3 * index;
        const int x = (int)(point[0] + 0.5f), y = (int)(point[1] + 0.5f), before = thickness / 2,
                  after = (thickness - 1) / 2;
        if (point[2] > 0) {
            fill_marks(marks, x - arm, y - before, x + arm, y + after);
            fill_marks(marks, x - before, y - arm, x + after, y + arm);
        }
    }
}

INLINE void mark_box(Sheet marks, Sheet points, int arm, int thickness, Place at) {
    global const float* const corners = floats_in(points, 0);
    const int left = corners[0], top = corners[1], right = corners[3], bottom = corners[4], inwards = thickness - 1;
    if (corners[2] > 0) {
        fill_marks(marks, left, top, right, top + inwards);
        fill_marks(marks, left, bottom - inwards, right, bottom);
        fill_marks(marks, left, top, left + inwards, bottom);
        fill_marks(marks, right - inwards, top, right, bottom);
    }
}
