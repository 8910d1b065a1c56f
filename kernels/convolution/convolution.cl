// FFmpeg's steps, each rounded on its own, so that whole weights give its very bits.
INLINE wholes finish(const number *sums, reals centre, float2 knobs)
{
#pragma OPENCL FP_CONTRACT OFF
    return truncate_pixel(signed_real(*sums) * knobs.x + knobs.y + 0.5f);
}
