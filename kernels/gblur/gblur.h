// The ways to a Gaussian blur of one plane. Sigmas are in pixels of that plane.
#ifndef BURNISH_GBLUR_H
#define BURNISH_GBLUR_H

#include "pass.h"

// Costs more the larger the sigmas. Returns false, having done nothing, where the recursion is
// faster.
bool gaussian_fir(Pass *pass, double sigma_x, double sigma_y, const Plane *input,
                  const Plane *output);

// Costs the same at every sigma.
void gaussian_recursive(Pass *pass, double sigma_x, double sigma_y, const Plane *input,
                        const Plane *output);

// Blurs a copy with fewer rows. Returns false, having done nothing, where that is no faster.
bool gaussian_reduced(Pass *pass, double sigma_x, double sigma_y, const Plane *input,
                      const Plane *output);

#endif
