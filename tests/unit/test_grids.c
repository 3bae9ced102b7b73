#include "models/numerics/resample.h"
#include "tests/unit/support.h"

static Layout *even(double first, double step, size_t n)
{
    g_autofree double *at = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        at[i] = first + step * (double)i;
    return layout_spectrum(at, n);
}

Test(resampling, is_exact_for_a_straight_line)
{
    g_autoptr(Layout) from = even(880, 3.7, 300);
    g_autoptr(Layout) to = even(900, 2, 400);
    g_autoptr(Resampler) resampler = resampler_new(from, to, to, NULL);
    double out[400];
    resample_row(resampler, from->axes[0].at, out);
    cr_expect(resampler_interpolates(resampler));
    for (size_t i = 0; i < 400; i++)
        cr_assert_float_eq(out[i], to->axes[0].at[i], 0.021);
}

Test(resampling, takes_a_rounded_axis_for_the_same)
{
    g_autoptr(Layout) from = even(900.004, 2, 100);
    g_autoptr(Layout) to = even(900, 2, 100);
    g_autoptr(Resampler) resampler = resampler_new(from, to, to, NULL);
    cr_expect(resampler && !resampler_interpolates(resampler));
}

Test(resampling, never_invents_values)
{
    g_autoptr(Layout) to = even(900, 2, 51);
    g_autoptr(Layout) late = even(901, 2, 100);
    g_autoptr(Layout) early = even(800, 2, 100);
    g_autoptr(Layout) coarse = even(800, 25, 20);
    g_autoptr(Layout) holed = layout_spectrum((double[]){898, 900, 902, 998, 1000, 1002}, 6);
    GError *error = NULL;
    cr_expect_null(resampler_new(late, to, to, &error));
    expect_error(error, "covers 901 to 1099, but 900 to 1000 is needed");
    cr_expect_null(resampler_new(early, to, to, &error));
    expect_error(error, "covers 800 to 998");
    cr_expect_null(resampler_new(coarse, to, to, &error));
    expect_error(error, "no points between 900 and 925");
    cr_expect_null(resampler_new(holed, to, NULL, &error));
    expect_error(error, "no points between 902 and 998");
}
