// Finds point defects in one picture or field.
#ifndef BURNISH_SPECKS_H
#define BURNISH_SPECKS_H

#include "motion/motion.h"
#include "motion/neighbours.h"

typedef struct SpeckRules {
    int radius;       // the largest
    int usual_radius; // larger specks need more evidence
    float strength;
    cl_int sign; // 1 for bright specks only, -1 for dark, 0 for both
} SpeckRules;

typedef struct Specks {
    Plane mask;    // a bit for each pixel, in words of 32
    Motion motion; // into the neighbours, if there are any
} Specks;

// `neighbours` may be NULL.
Specks find_specks(Pass *pass, const View *view, const Neighbours *neighbours,
                   const SpeckRules *rules);

#endif
