/* Lets vectorised loops call libmvec without -ffast-math, which would break every check for NaN. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"))) double exp(double);
__attribute__((simd("notinbranch"))) double log(double);
#endif

/* x^power for a positive x, to about 1e-5, in arithmetic that vectorises. The result has to lie within a float's range.
 */
static inline __attribute__((always_inline)) float quick_power(float x, float power)
{
    int32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    int32_t exponent = (bits - 0x3F3504F3) >> 23; /* leaves a mantissa between the roots of a half and of two */
    bits -= exponent * (1 << 23);
    memcpy(&x, &bits, sizeof x);
    float t = (x - 1) / (x + 1);
    float raised = power * ((float)exponent + t * (2.88539F + t * t * (0.961471F + t * t * 0.598979F)));
    raised = raised < -125 ? -125 : raised;
    raised = raised > 125 ? 125 : raised;
    int32_t whole = (int32_t)(raised + 126.5F) - 126;
    float rest = raised - (float)whole;
    float result =
        1 + rest * (0.693147F + rest * (0.240222F + rest * (0.0555036F + rest * (0.00967077F + rest * 0.00133982F))));
    memcpy(&bits, &result, sizeof bits);
    bits += whole * (1 << 23);
    memcpy(&result, &bits, sizeof result);
    return result;
}
