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

// `opencl=FILE` would open one too. A name may be spelled with quotes and backslashes.
static bool may_name_a_kernel(const char *text)
{
    for (; *text; text++) {
        const char *name = "opencl";
        for (const char *at = text; *name && *at == *name; name++)
            at += 1 + strspn(at + 1, "'\\");
        if (!*name)
            return true;
    }
    return false;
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
    memcpy(text, data, size);
    const BurnishObserver observer = {count_errors, NULL, &errors};
    const int status = may_name_a_kernel(text) ? 0 : burnish_chain_check(text, &observer);
    free(text);
    if (errors != (status < 0))
        abort();
    return 0;
}
