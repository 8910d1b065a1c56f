// Removes flashes that last one frame: a pixel may not stray far from the range of the pixels
// before and after it. It knows nothing of motion, so fast, thin things fade; `retouch` does
// better.
//
//     burnish play clip.mp4 -vf opencl=examples/despot.cl:margin=0.02

PARAMETER(margin, 0.05, 0, 1, "how far a pixel may stray, where 1 is from black to white")

float4 filter(Frame frame, int x, int y)
{
    const float3 before = previous_pixel(frame, x, y).xyz;
    const float3 after = next_pixel(frame, x, y).xyz;
    float4 colour = pixel(frame, x, y);
    colour.xyz =
        clamp(colour.xyz, min(before, after) - frame.margin, max(before, after) + frame.margin);
    return colour;
}
