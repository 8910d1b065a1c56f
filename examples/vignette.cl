// Darkens the corners, or with a negative amount brightens those that a lens has darkened.
//
//     burnish play clip.mp4 -vf opencl=examples/vignette.cl:amount=0.6

PARAMETER(amount, 0.4, -1, 1, "how much of their light the corners lose")

float4 filter(Frame frame, int x, int y)
{
    const float u = (2 * x + 1.0f) / frame.width - 1; // from -1 to 1 across the picture
    const float v = (2 * y + 1.0f) / frame.height - 1;
    float4 colour = pixel(frame, x, y);
    colour.xyz *= 1 - frame.amount * (u * u + v * v) / 2;
    return colour;
}
