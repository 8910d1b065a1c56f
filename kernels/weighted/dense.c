#include "dense.h"

#include <inttypes.h>
#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/murmur3.h>
#include <math.h>

// How the sum is computed on this device, at this depth.
typedef struct Plan {
    const Dense *sum;
    bool whole;
    int taps; // small whole weights go several to an instruction
    int weight_bits;
} Plan;

static int weight_count(const Dense *sum)
{
    return sum->matrices * sum->width * sum->height;
}

static Plan plan_for(const Dense *sum, int depth, bool wide)
{
    const int count = weight_count(sum);
    const double reach = ldexp(whole_weights_reach(sum->weights, count), depth);
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(sum->weights[i]));
    // A CPU multiplies pairs of signed 16-bit numbers, and a GPU a word of pixels by signed bytes.
    const int bits = wide ? 16 : 8;
    if (reach < 0x1p31 && largest < 1 << (bits - 1) && (!wide || depth < 16))
        return (Plan){sum, true, wide || depth > 8 ? 2 : 4, bits};
    return (Plan){sum, needs_integers(reach), 1, 32};
}

static uint32_t pack_weights(const Plan *plan, const double *weights, int count)
{
    if (!plan->whole)
        return av_float2int((float)*weights);
    uint32_t packed = 0;
    for (int i = 0; i < count; i++)
        packed |= ((uint32_t)(int32_t)weights[i] & UINT32_MAX >> (32 - plan->weight_bits))
                  << i * plan->weight_bits;
    return packed;
}

int dense_write_weights(AVBPrint *code, const void *untyped)
{
    const Plan *plan = untyped;
    const Dense *sum = plan->sum;
    av_bprintf(code, "constant uint weight_bits[] = {\n");
    const double *row = sum->weights;
    for (int y = 0; y < sum->matrices * sum->height; y++, row += sum->width) {
        for (int x = 0; x < sum->width; x += plan->taps)
            av_bprintf(code, "0x%" PRIx32 ",",
                       pack_weights(plan, row + x, FFMIN(plan->taps, sum->width - x)));
        av_bprintf(code, "\n");
    }
    av_bprintf(code, "};\n");
    return 0;
}

void dense_run(Pass *pass, const ProgramSource *source, const Dense *sum, const Plane *input,
               const Plane *output)
{
    const bool wide = pass_is_wide(pass);
    const Plan plan = plan_for(sum, input->depth, wide);
    // Programs are told apart by their options.
    uint8_t digest[16];
    struct AVMurMur3 *hash = av_murmur3_alloc();
    if (!hash) {
        pass_out_of_memory(pass);
        return;
    }
    av_murmur3_init(hash);
    av_murmur3_update(hash, (const uint8_t *)sum->weights,
                      (size_t)weight_count(sum) * sizeof(double));
    av_murmur3_final(hash, digest);
    av_free(hash);

    const int tile_rows = wide && sum->height > 3 ? 8 : 4;
    const int item_rows = wide ? 32 : tile_rows;
    const Kernel *kernel = pass_kernel(
        pass, source, &plan, "dense",
        "-DDEPTH=%d -DWHOLE=%d -DTAPS=%d -DRADIUS_X=%d -DRADIUS_Y=%d -DMATRICES=%d -DTILE_ROWS=%d "
        "-DITEM_ROWS=%d -DWEIGHTS=0x%" PRIx64,
        input->depth, plan.whole, plan.taps, sum->width / 2, sum->height / 2, sum->matrices,
        tile_rows, item_rows, (uint64_t)AV_RN64(digest));
    pass_launch(pass, kernel, wide ? 1 : divide_up(input->shape.width, 8),
                divide_up(input->shape.height, item_rows),
                ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG(sum->knobs)));
}
