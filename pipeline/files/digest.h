// Short names for long things, to tell whether two are the same.
#ifndef BURNISH_DIGEST_H
#define BURNISH_DIGEST_H

#include <stddef.h>
#include <stdint.h>

typedef struct Digest {
    char text[17];
} Digest;

typedef struct Digester {
    struct AVHashContext *hash;
} Digester;

// It reports nothing. Needs digester_finish() whatever it returns.
int digester_init(Digester *digester);
Digest digester_finish(Digester *digester);

void digester_add(Digester *digester, const void *data, size_t size);
void digester_add_number(Digester *digester, int64_t number);
void digester_add_text(Digester *digester, const char *text); // NULL counts as empty

// Adds nothing unless `path` is a regular file that can be read.
void digester_add_file(Digester *digester, const char *path);

// Of the file's first `bytes`. It reports nothing.
int digest_of_file(Digest *digest, const char *path, int64_t bytes);

#endif
