// Reading the vectors that block_motion() finds.

#define MOTION_BLOCK 8
#define SUBPIXELS 8         // a vector's unit is this part of a pixel
#define GUIDED_SUBPIXELS 64 // or this, from guided_motion()
// No vector takes its block's corner further than this out of the frame.
#define MOST_OUTSIDE 12

// For the block in that column and row, or the nearest that there is.
INLINE int2 fine_vector(Plane field, int column, int row)
{
    const short2 vector =
        ((const global short2 *)nearest_row(field, row))[CLAMP(column, 0, field.width - 1)];
    return (int2)(vector.x, vector.y);
}

// In whole pixels.
INLINE int2 block_vector(Plane field, int column, int row)
{
    return (fine_vector(field, column, row) + SUBPIXELS / 2) >> 3;
}
