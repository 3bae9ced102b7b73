/* Tail areas and quantiles. The only door to Rmath, whose short names would clash elsewhere. */
#pragma once

/* The 97.5% point of the normal distribution. */
#define Z_95 1.959963984540054

double normal_two_sided(double z);
double student_two_sided(double t, double degrees);
double beta_quantile(double probability, double a, double b);
