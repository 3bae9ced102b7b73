#include "models/stats/distributions.h"

#define MATHLIB_STANDALONE
#include <Rmath.h>

double normal_two_sided(double z)
{
    return 2 * pnorm5(-fabs(z), 0, 1, 1, 0);
}

double student_two_sided(double t, double degrees)
{
    return degrees > 0 ? 2 * pt(-fabs(t), degrees, 1, 0) : NAN;
}

double beta_quantile(double probability, double a, double b)
{
    return qbeta(probability, a, b, 1, 0);
}

double normal_density_over_tail(double z)
{
    return exp(dnorm4(z, 0, 1, 1) - pnorm5(z, 0, 1, 1, 1));
}

double hypergeometric_upper_tail(double hits, double marked, double total, double drawn)
{
    return phyper(hits - 1, marked, total - marked, drawn, 0, 0);
}

double polygamma(int order, double x)
{
    return psigamma(x, order);
}

double chi_square_upper_tail(double x, double degrees)
{
    return pchisq(x, degrees, 0, 0);
}

double hypergeometric_quantile(double probability, double marked, double total, double drawn)
{
    return qhyper(probability, marked, total - marked, drawn, 1, 0);
}

double f_log_upper_tail(double f, double degrees_above, double degrees_below)
{
    return pf(f, degrees_above, degrees_below, 0, 1);
}

double student_quantile(double probability, double degrees)
{
    return qt(probability, degrees, 1, 0);
}
