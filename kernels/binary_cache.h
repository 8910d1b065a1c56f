// Compiled programs on disk. The cache is disposable: any failure here only costs a compile.
#ifndef BURNISH_BINARY_CACHE_H
#define BURNISH_BINARY_CACHE_H

#include <stddef.h>
#include <stdint.h>

// The file for a NULL-terminated list of everything the binary depends on, or NULL if the user has
// no cache folder. Free it with av_free.
char *binary_cache_path(const char *const key[]);

// NULL if the file is missing or damaged. Free it with av_free.
uint8_t *binary_cache_read(const char *path, size_t *size);
void binary_cache_write(const char *path, const uint8_t *binary, size_t size);

#endif
