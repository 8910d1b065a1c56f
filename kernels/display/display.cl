// Planes to 8-bit BGR0, with chroma interpolated linearly.

typedef struct {
    float4 red, green, blue;
} Matrix;

INLINE float interpolate(Plane plane, float x, float y)
{
    x = MOST(x, 0.0f);
    y = MOST(y, 0.0f);
    const int left = (int)x, top = (int)y, right = LEAST(left + 1, plane.width - 1);
    const global pixel *above = (const global pixel *)row_at(plane, top);
    const global pixel *below = (const global pixel *)nearest_row(plane, top + 1);
    const float upper = above[left] + (above[right] - above[left]) * (x - left);
    const float lower = below[left] + (below[right] - below[left]) * (x - left);
    return upper + (lower - upper) * (y - top);
}

INLINE uint channel(float4 factors, float a, float b, float c)
{
    const float value = factors.w + 0.5f + a * factors.x + b * factors.y + c * factors.z;
    return (int)CLAMP(value, 0.0f, 255.0f);
}

PIXEL_KERNEL display(INPUT(luma), INPUT(first), INPUT(second), OUTPUT(target), Matrix matrix,
                     float4 mapping)
{
    const Plane luma = PLANE(luma);
    EACH_PIXEL (luma, x, y) {
        const float chroma_x = x * mapping.x + mapping.z, chroma_y = y * mapping.y + mapping.w;
        const float a = PIXEL_AT(luma, x, y);
        const float b = interpolate(PLANE(first), chroma_x, chroma_y);
        const float c = interpolate(PLANE(second), chroma_x, chroma_y);
        ((global uint *)row_at(PLANE(target), y))[x] = channel(matrix.blue, a, b, c) |
                                                       channel(matrix.green, a, b, c) << 8 |
                                                       channel(matrix.red, a, b, c) << 16;
    }
}
