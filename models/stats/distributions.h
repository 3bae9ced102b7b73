/* Tail areas and quantiles. The only door to Rmath, whose short names would clash elsewhere. */
#pragma once

/* The 97.5% point of the normal distribution. */
#define Z_95 1.959963984540054

double normal_two_sided(double z);
double student_two_sided(double t, double degrees);
double student_quantile(double probability, double degrees);
double f_log_upper_tail(double f, double degrees_above, double degrees_below);
double beta_quantile(double probability, double a, double b);

/* The normal density over its lower tail area, at z. */
double normal_density_over_tail(double z);

/* The chance of at least `hits` marked items among `drawn` of `total`, of which `marked` are marked. */
double hypergeometric_upper_tail(double hits, double marked, double total, double drawn);

double hypergeometric_quantile(double probability, double marked, double total, double drawn);
double chi_square_upper_tail(double x, double degrees);
/* The derivative of that order of the log of the gamma function: 0 is digamma, and 1 trigamma. */
double polygamma(int order, double x);
