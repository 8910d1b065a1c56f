// Filters raw RGB pictures from standard input to standard output: planes WIDTH HEIGHT CHAIN
#include <burnish.h>
#include <stdio.h>
#include <stdlib.h>

static void print(void *opaque, BurnishLevel level, const char *text)
{
    fprintf(opaque, "%s: %s\n", level == BURNISH_ERROR ? "error" : "warning", text);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    BurnishPlanes picture = {AV_PIX_FMT_RGB24, .width = atoi(argv[1]), .height = atoi(argv[2])};
    const size_t size = (size_t)picture.width * (size_t)picture.height * 3;
    uint8_t *pixels = picture.data[0] = malloc(size);

    BurnishEngineParams params = {.chain = argv[3], .observer = {print, .opaque = stderr}};
    BurnishEngine *engine = NULL;
    int status = pixels ? burnish_device_open(&params.device, NULL, &params.observer) : -1;
    if (status >= 0)
        status = burnish_engine_open(&engine, &params);
    while (status >= 0 && fread(pixels, size, 1, stdin)) {
        status = burnish_engine_filter_planes(engine, &picture, &picture);
        if (status >= 0 && !fwrite(pixels, size, 1, stdout))
            status = -1;
    }
    burnish_engine_close(&engine);
    burnish_device_close(&params.device);
    free(pixels);
    return status < 0;
}
