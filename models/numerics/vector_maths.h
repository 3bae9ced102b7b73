/* Lets vectorised loops call libmvec without -ffast-math, which would break every check for NaN. */
#pragma once

#include <math.h>

#if defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"))) double exp(double);
__attribute__((simd("notinbranch"))) double log(double);
#endif
