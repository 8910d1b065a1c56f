// How much noise a plane has, and what else holds for all of its blocks in one frame.
typedef struct {
    float4 bands;     // the fine, middle and coarse deviation in 8-bit levels; the frames measured
    float scales[15]; // one over a DCT coefficient's variance, by the sum of its two frequencies
    float is_new;     // 0 if the frame repeats the last, noise and all; else 1
    float drift;      // the variance that every prediction gains
    int repeats;      // frames in a row that have hardly changed
} Levels;
