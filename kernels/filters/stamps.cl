// A stencil's cell has the cover in its low half, where 32768 is whole, and the ink in its high half, where 16384 is 1.
INLINE Integers stencil_cells(Sheet stencil, int left, int top, Place at) {
    return read_cells(cells_in(stencil, at.y - top < stencil.height ? at.y - top : 0), at.x - left);
}

// Under a whole cover the value is multiplied by exactly 0, so no trace of it is left in the rounding.
INLINE Lanes stamped(Lanes value, Lanes scale, Lanes offset, Sheet stencil, int left, int top, Place at) {
    const Integers cells = stencil_cells(stencil, left, top, at);
    const Lanes cover = to_lanes(cells & 65535) * 0x1p-15f;
    return value * (1.0f - cover) + (to_lanes(cells >> 16) * (scale * 0x1p-14f) - cover * offset);
}

INLINE Lanes covered(Lanes value, Lanes ink, Sheet stencil, int left, int top, Place at) {
    return (stencil_cells(stencil, left, top, at) & 65535) != 0 ? ink : value;
}

// `across` and `down` are the blocks to a sample.
INLINE Lanes from_blocks(Lanes across, Lanes down, Sheet blocks, int left, int top, int is_smooth, Place at) {
    // A sample's middle can lie just on the line between two blocks, and then belongs to the later.
    const Lanes x = (columns_from(at.x - left) + 0.502f) * across;
    const Lanes y = (at.y - top + 0.502f) * down;
    return is_smooth ? interpolated(blocks, x - 0.5f, y - 0.5f) : interpolated(blocks, whole_part(x), whole_part(y));
}
