#include <burnish.h>
#include <libavutil/bprint.h>
#include <libavutil/mem.h>
#include <string.h>

// People type passwords as they are, with '@', '/' or a space in them, so the last '@' counts.
static const char *find_host(const char *start)
{
    const char *next_url = strstr(start, "://");
    const char *end = next_url ? next_url : start + strlen(start);
    while (end > start && end[-1] != '@')
        end--;
    return end;
}

char *burnish_hide_credentials(const char *text)
{
    AVBPrint result;
    av_bprint_init(&result, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (const char *mark = NULL; (mark = strstr(text, "://"));) {
        const char *start = mark + strlen("://");
        const char *host = find_host(start);
        const char *end = host + strcspn(host, " \n");
        while (end > host && *end && strchr("':,;", end[-1]))
            end--;
        // Some cameras take "password=..." in the path.
        const int shown = (int)FFMIN(strcspn(host, "?=") + 1, (size_t)(end - host));
        av_bprintf(&result, "%.*s", (int)(start - text), text);
        // After such a '=', what follows the '@' may be no host but the rest of the password.
        if (memchr(start, '=', (size_t)(host - start)))
            av_bprintf(&result, "***");
        else
            av_bprintf(&result, "%s%.*s%s", host > start + 1 ? "***@" : "", shown, host,
                       host + shown < end ? "***" : "");
        text = end;
    }
    av_bprintf(&result, "%s", text);
    char *copy = av_bprint_is_complete(&result) ? av_strdup(result.str) : NULL;
    av_bprint_finalize(&result, NULL);
    return copy;
}
