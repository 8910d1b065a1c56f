#include "stem.h"

#include <ctype.h>
#include <libavutil/avstring.h>
#include <libavutil/macros.h>
#include <string.h>

void stem_of(const char *path, char *stem, size_t size)
{
    const char *end = path + strlen(path);
    while (end > path && end[-1] == '/')
        end--;
    const char *start = end;
    while (start > path && start[-1] != '/')
        start--;
    start += strspn(start, ".-");
    const char *dot = strrchr(start, '.');
    const ptrdiff_t length = (dot && dot < end ? dot : end) - start;
    // A URL's last part may be a key.
    if (length <= 0 || strstr(path, "://")) {
        av_strlcpy(stem, "video", size);
        return;
    }
    size_t kept = FFMIN((size_t)length, size - 1);
    while (kept > 1 && (start[kept] & 0xc0) == 0x80) // inside a letter of UTF-8
        kept--;
    av_strlcpy(stem, start, kept + 1);
    for (char *letter = stem; *letter; letter++)
        if (*letter == '%' || iscntrl((unsigned char)*letter)) // a % would make it a pattern
            *letter = '_';
}
