#include "binary_cache.h"

#include <libavutil/avstring.h>
#include <libavutil/crc.h>
#include <libavutil/hash.h>
#include <libavutil/mem.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Each file starts with this: drivers crash on a damaged binary rather than refuse it.
static uint32_t checksum(const uint8_t *binary, size_t size)
{
    return av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), UINT32_MAX, binary, size);
}

char *binary_cache_path(const char *const key[])
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const bool is_set = cache && *cache;
    const char *root = is_set ? cache : getenv("HOME");
    struct AVHashContext *hash = NULL;
    if (!root || av_hash_alloc(&hash, "SHA256") < 0)
        return NULL;
    av_hash_init(hash);
    for (; *key; key++)
        av_hash_update(hash, (const uint8_t *)*key, strlen(*key) + 1);
    char name[2 * AV_HASH_MAX_SIZE + 1];
    av_hash_final_hex(hash, (uint8_t *)name, sizeof name);
    av_hash_freep(&hash);
    return av_asprintf("%s%s/burnish/%s", root, is_set ? "" : "/.cache", name);
}

uint8_t *binary_cache_read(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    uint32_t stored = 0;
    uint8_t *binary = NULL;
    struct stat about;
    if (fstat(fileno(file), &about) == 0 && fread(&stored, sizeof stored, 1, file) == 1) {
        *size = (size_t)about.st_size - sizeof stored;
        binary = av_malloc(*size);
    }
    if (binary && (fread(binary, *size, 1, file) != 1 || checksum(binary, *size) != stored))
        av_freep(&binary);
    fclose(file);
    return binary;
}

static void make_parent_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void binary_cache_write(const char *path, const uint8_t *binary, size_t size)
{
    char *temporary = av_asprintf("%s.XXXXXX", path);
    if (!temporary)
        return;
    make_parent_folders(temporary);
    const int file = mkstemp(temporary);
    if (file >= 0) {
        const uint32_t sum = checksum(binary, size);
        const bool whole = write(file, &sum, sizeof sum) == sizeof sum &&
                           write(file, binary, size) == (ssize_t)size;
        if (close(file) != 0 || !whole || rename(temporary, path) != 0)
            unlink(temporary);
    }
    av_free(temporary);
}
