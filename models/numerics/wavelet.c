#include "models/numerics/wavelet.h"

#include <math.h>

#define DECIMAL "(\\d{1,6}(?:\\.\\d{1,9})?)"

bool wavelet_parse(const char *name, Wavelet *wavelet, GError **error)
{
    static const char *const families[] = {"mexh", "morl", "gaus", "cgau", "cmor", "shan", "fbsp"};
    static const double reaches[] = {8, 8, 5, 5, 8, 20, 20};
    static GRegex *form;
    if (g_once_init_enter(&form))
        g_once_init_leave(&form, g_regex_new("^(?|mexh|morl|(?:gaus|cgau)([1-8])|(?:cmor|shan)()" DECIMAL "-" DECIMAL
                                             "|fbsp([1-9])-" DECIMAL "-" DECIMAL ")$",
                                             G_REGEX_CASELESS, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    double numbers[3] = {1, 1, 1};
    bool known = g_regex_match(form, name, 0, &match);
    for (int k = 0; known && k < 3; k++) {
        g_autofree char *text = g_match_info_fetch(match, k + 1);
        /* PyWavelets keeps them in single precision. */
        numbers[k] = text && *text ? (float)g_ascii_strtod(text, NULL) : 1;
        known = numbers[k] > 0;
    }
    size_t family = 0;
    while (known && family < FBSP && g_ascii_strncasecmp(name, families[family], 4) != 0)
        family++;
    *wavelet = (Wavelet){family, (int)numbers[0], numbers[1], numbers[2], reaches[family], family >= CGAU};
    return known ||
           fail(error, ERROR_INVALID,
                "`wavelet` is \"%s\", but must be mexh, morl, gaus1 to gaus8, cgau1 to cgau8, or with numbers above "
                "zero as in cmor3.08-1.26, shan0.5-1 or fbsp2-1-0.5",
                name);
}

/* The derivative of that order of exp(-t^2 - 2 shift t), over that function. */
static double complex hermite(int order, double complex z)
{
    double complex before = 0;
    double complex now = 1;
    for (int k = 0; k < order; k++) {
        double complex next = -2 * z * now - 2 * k * before;
        before = now;
        now = next;
    }
    return now;
}

static double complex value_at(const Wavelet *wavelet, double t)
{
    static const double real_norms[] = {1, 3, 15, 105, 945, 10395, 135135, 2027025};
    static const double complex_norms[] = {2, 10, 76, 764, 9496, 140152, 2390480, 46206736};
    int order = wavelet->order;
    switch (wavelet->family) {
    case MEXH:
        return 2 / (sqrt(3) * pow(G_PI, 0.25)) * (1 - t * t) * exp(-t * t / 2);
    case MORL:
        return exp(-t * t / 2) * cos(5 * t);
    case GAUS:
        return (order % 4 < 2 ? 1 : -1) * hermite(order, t) * exp(-t * t) /
               sqrt(real_norms[order - 1] * sqrt(G_PI / 2));
    case CGAU:
        return hermite(order, t + 0.5 * I) * cexp(-t * t - t * I) / sqrt(complex_norms[order - 1] * sqrt(G_PI / 2));
    case CMOR:
        return cexp(-t * t / wavelet->bandwidth + 2 * G_PI * wavelet->centre * t * I) / sqrt(G_PI * wavelet->bandwidth);
    case SHAN:
    case FBSP:
        break;
    }
    double angle = G_PI * wavelet->bandwidth * t / order;
    return sqrt(wavelet->bandwidth) * pow(angle == 0 ? 1 : sin(angle) / angle, order) *
           cexp(2 * G_PI * wavelet->centre * t * I);
}

double complex *wavelet_integrate(const Wavelet *wavelet, size_t points, double *step)
{
    double spacing = 2 * wavelet->reach / (double)(points - 1);
    /* As rounded between the first two points: whole scales truncate differently with the spacing itself. */
    *step = (spacing - wavelet->reach) + wavelet->reach;
    double complex *sums = g_new(double complex, points);
    double complex sum = 0;
    for (size_t k = 0; k < points; k++) {
        sum += value_at(wavelet, k + 1 == points ? wavelet->reach : (double)k * spacing - wavelet->reach);
        sums[k] = conj(sum * *step);
    }
    return sums;
}
