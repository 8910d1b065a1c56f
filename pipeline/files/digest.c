#include "digest.h"

#include <libavutil/common.h>
#include <libavutil/hash.h>
#include <libavutil/intreadwrite.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

int digester_init(Digester *digester)
{
    const int status = av_hash_alloc(&digester->hash, "murmur3");
    if (status >= 0)
        av_hash_init(digester->hash);
    return status;
}

Digest digester_finish(Digester *digester)
{
    Digest digest = {""};
    if (digester->hash)
        av_hash_final_hex(digester->hash, (uint8_t *)digest.text, sizeof digest.text);
    av_hash_freep(&digester->hash);
    return digest;
}

void digester_add(Digester *digester, const void *data, size_t size)
{
    av_hash_update(digester->hash, data, size);
}

void digester_add_number(Digester *digester, int64_t number)
{
    uint8_t bytes[sizeof number];
    AV_WL64(bytes, (uint64_t)number);
    digester_add(digester, bytes, sizeof bytes);
}

void digester_add_text(Digester *digester, const char *text)
{
    digester_add(digester, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_head(Digester *digester, const char *path, uint64_t bytes)
{
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return;
    uint8_t piece[1 << 16];
    for (size_t size = 0; (size = fread(piece, 1, FFMIN(sizeof piece, bytes), file)); bytes -= size)
        digester_add(digester, piece, size);
    fclose(file);
}

void digester_add_file(Digester *digester, const char *path)
{
    add_head(digester, path, UINT64_MAX);
}

int digest_of_file(Digest *digest, const char *path, int64_t bytes)
{
    Digester digester;
    const int status = digester_init(&digester);
    if (status >= 0)
        add_head(&digester, path, (uint64_t)bytes);
    *digest = digester_finish(&digester);
    return status;
}
