#include "models/numerics/pchip.h"

#include "models/base/order.h"

#include <math.h>

static double secant(const double *at, const double *values, size_t left)
{
    return (values[left + 1] - values[left]) / (at[left + 1] - at[left]);
}

/* From the secants of the outermost interval and of the one beside it. */
static double end_slope(const double *at, const double *values, size_t outer, size_t inner)
{
    double near = secant(at, values, outer);
    double far = secant(at, values, inner);
    double width = at[outer + 1] - at[outer];
    double slope = near + (near - far) * width / (width + at[inner + 1] - at[inner]);
    return slope * near <= 0 ? 0 : near * far <= 0 && fabs(slope) > 3 * fabs(near) ? 3 * near : slope;
}

static double slope_at(const double *at, const double *values, size_t n, size_t i)
{
    if (n == 2)
        return secant(at, values, 0);
    if (i == 0 || i == n - 1)
        return i == 0 ? end_slope(at, values, 0, 1) : end_slope(at, values, n - 2, n - 3);
    double before = secant(at, values, i - 1);
    double after = secant(at, values, i);
    double first = 2 * (at[i + 1] - at[i]) + (at[i] - at[i - 1]);
    double second = (at[i + 1] - at[i]) + 2 * (at[i] - at[i - 1]);
    return before * after <= 0 ? 0 : (first + second) / (first / before + second / after);
}

void pchip(const double *at, const double *values, size_t n, const double *wanted, size_t n_wanted, double *out)
{
    for (size_t w = 0; w < n_wanted;) {
        size_t right = count_below(at, n, wanted[w]);
        if (right == 0 || right == n) {
            out[w++] = values[right ? n - 1 : 0];
            continue;
        }
        double width = at[right] - at[right - 1];
        double rise = values[right] - values[right - 1];
        double leaving = width * slope_at(at, values, n, right - 1);
        double arriving = width * slope_at(at, values, n, right);
        for (; w < n_wanted && wanted[w] <= at[right]; w++) {
            double t = (wanted[w] - at[right - 1]) / width;
            out[w] = values[right - 1] +
                     t * (leaving + t * (3 * rise - 2 * leaving - arriving + t * (leaving + arriving - 2 * rise)));
        }
    }
}
