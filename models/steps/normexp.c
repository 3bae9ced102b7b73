/* Each sample is taken as normal background plus exponential signal, and each value becomes its expected signal. The
 * three parameters maximise the saddle-point likelihood (Ritchie et al. 2007), from limma's starting values. */
#include "models/base/method.h"
#include "models/base/order.h"
#include "models/base/parallel.h"
#include "models/numerics/linalg.h"
#include "models/numerics/simplex.h"
#include "models/numerics/vector_maths.h"
#include "models/stats/distributions.h"

enum { BACKGROUND, LOG_NOISE, LOG_SIGNAL };

static const Param params[] = {
    {"offset", PARAM_NUMBER, "Added afterwards, to steady the logs of low intensities.", "0.0", .low = 0, .high = 1e9},
    {0},
};

/* Minus twice the log-likelihood. At the saddle point theta, `slack` is 1 - signal * theta, a root of a quadratic.
 * Both are found without cancellation, since the search passes through a noise of 1e15 and more. */
VECTORISED static double deviance(const double *parameters, const void *context)
{
    const Matrix *values = context;
    double variance = exp(2 * parameters[LOG_NOISE]);
    double signal = exp(parameters[LOG_SIGNAL]);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < values->cols; i++) {
        double excess = values->data[i] - parameters[BACKGROUND];
        double shifted = excess - variance / signal;
        double root = sqrt(shifted * shifted + 4 * variance);
        double far = fabs(shifted) + root;
        double slack = (shifted > 0 ? 4 * variance : far * far) * signal / (2 * variance * far);
        double middle = excess + variance / signal;
        double theta = (middle > 0 ? 2 * (excess - signal) : middle - root) /
                       (middle > 0 ? signal * (middle + root) : 2 * variance);
        double tail = signal * signal / (slack * slack);
        double share = tail / (variance + tail);
        sum += log(2 * G_PI * (variance * slack * slack + signal * signal)) + theta * (2 * excess - variance * theta) -
               share * share * (1.5 - 5 * share / 3);
    }
    return sum;
}

static void starting_values(Matrix *values, double *parameters)
{
    size_t n = values->cols;
    double lowest = quantile_in_place(values->data, n, 0);
    double background = quantile_in_place(values->data, n, 0.05);
    background = background > lowest ? background : quantile_in_place(values->data, n, 0.1);
    background = background > lowest ? background : lowest + 0.05 * (quantile_in_place(values->data, n, 1) - lowest);
    double squares = 0;
    double below = 0;
    for (size_t i = 0; i < n; i++) {
        squares += values->data[i] < background ? pow(values->data[i] - background, 2) : 0;
        below += values->data[i] < background;
    }
    double signal = mean_of(values->data, n) - background;
    parameters[BACKGROUND] = background;
    parameters[LOG_NOISE] = log(squares / below) / 2;
    parameters[LOG_SIGNAL] = log(signal > 0 ? signal : 1e-6);
}

static bool prepare(Stage *stage, GError **error UNUSED)
{
    stage->idle = stage->in->scale != SCALE_INTENSITY;
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    g_autoptr(Matrix) present = matrix_new(1, stage->in->width);
    present->cols = 0;
    for (size_t j = 0; j < stage->in->width; j++)
        if (!isnan(row->in[j]))
            present->data[present->cols++] = row->in[j];
    if (present->cols < 4 || !(scatter_of(present->data, present->cols) > 0)) {
        row_refuse(row, "it needs four values that are not all the same");
        return;
    }
    double fitted[SIMPLEX_PARAMETERS];
    starting_values(present, fitted);
    simplex_minimise(deviance, present, fitted);
    double noise = exp(fitted[LOG_NOISE]);
    double offset = json_get_number(stage->params, "offset");
    for (size_t j = 0; j < stage->in->width; j++) {
        double centre = row->in[j] - fitted[BACKGROUND] - noise * noise / exp(fitted[LOG_SIGNAL]);
        /* Far below the background the two terms cancel, and their limit takes over. */
        double expected = centre < -1000 * noise ? -noise * noise / centre
                                                 : centre + noise * normal_density_over_tail(centre / noise);
        row->out[j] = offset + (expected > 0 || isnan(centre) ? expected : 1e-6);
    }
}

const Method normexp_step = {
    .name = "normexp",
    .summary = "Correct intensities for background, which leaves them all above zero. Other scales pass unchanged.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .cleans = true,
    .takes_missing = true,
    .prepare = prepare,
    .apply = apply,
};
