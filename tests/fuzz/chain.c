// libFuzzer's entry to the chain parser: any text is taken, or refused with one message.
#include <burnish.h>
#include <libavfilter/avfilter.h>
#include <libavutil/log.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// This takes the place of the library's own: some filters open files and sockets as they start.
int avfilter_init_dict(AVFilterContext *ctx, AVDictionary **options)
{
    (void)ctx;
    (void)options;
    return 0;
}

static void count_errors(void *count, BurnishLevel level, const char *text)
{
    *(int *)count += level == BURNISH_ERROR && *text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    av_log_set_level(AV_LOG_QUIET);
    char *text = calloc(size + 1, 1);
    if (!text)
        abort();
    int errors = 0;
    const int status = burnish_chain_check(memcpy(text, data, size),
                                           &(BurnishObserver){count_errors, NULL, &errors});
    free(text);
    if (errors != (status < 0))
        abort();
    return 0;
}
