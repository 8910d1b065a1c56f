// A two-dimensional recursion: its coefficients, and what follows from them.
#ifndef BURNISH_RECURSION_H
#define BURNISH_RECURSION_H

#include "report.h"

#include <stdbool.h>

enum {
    MAX_INPUT_SIDE = 9,
    MAX_FEEDBACK_SIDE = 5,
    LONGEST_MEMORY = 1536, // pixels; a longer one counts as endless
};

typedef struct Coefficients {
    int rows, columns; // without trailing ones that are all zero
    double at[MAX_INPUT_SIDE][MAX_INPUT_SIDE];
} Coefficients;

// Rows are split by '|', and short ones end in zeros. `name` is the option's, for messages.
int coefficients_parse(Coefficients *coefficients, const char *text, int most_side,
                       const char *name, const BurnishObserver *observer);

double coefficients_sum(const Coefficients *coefficients);
double coefficients_magnitude(const Coefficients *coefficients); // the sum of absolute values

// Whether every bounded picture gives a bounded result. Here and below, a[0][0] must be 1.
bool feedback_is_stable(const Coefficients *a);

// Proven bounds on the sum of the absolute values of the feedback's impulse response.
typedef struct Memory {
    double whole;
    // Of its part from so many columns on, and from so many rows on.
    float beyond[2][LONGEST_MEMORY];
} Memory;

// They are all infinite if it is too long. Fails only for want of memory.
int feedback_memory(const Coefficients *a, Memory *memory);

#endif
