#include "models/stats/calibration.h"

#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/numerics/logistic.h"

#include <math.h>

/* The knee, in median absolute scores. */
static const double KNEE = 3;

/* In log-odds a knee. Scores that carry no signal keep their order but give the prevalence. */
static const double LEAST_SLOPE = 0.01;

typedef struct {
    double x, target, weight;
} Point;

typedef struct {
    double intercept, slope;
} Line;

Calibration calibration_none(void)
{
    return (Calibration){0, 1, 1e12, 0.5};
}

static double log_odds(double probability)
{
    return log(fmax(probability, DBL_EPSILON) / fmax(1 - probability, DBL_EPSILON));
}

static double find_knee(const Matrix *scores)
{
    g_autofree double *sizes = g_new(double, scores->rows * scores->cols);
    size_t n = 0;
    for (size_t i = 0; i < scores->rows * scores->cols; i++)
        if (!isnan(scores->data[i]))
            sizes[n++] = fabs(scores->data[i]);
    double median = quantile_in_place(sizes, n, 0.5);
    return median > 0 ? KNEE * median : 1;
}

static GArray *gather_points(const Predictions *predictions, double knee)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GPtrArray) rankings = predictions_rank(predictions, NULL);
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        double targets[2] = {1 / (ranking->totals[0] + 2), 1 - 1 / (ranking->totals[1] + 2)};
        for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
            Point point = {asinh(entry->score / knee), targets[entry->positive], entry->weight};
            g_array_append_val(points, point);
        }
    }
    return points;
}

/* The Newton step in the intercept, and in the slope if that is free. `variances` gets theirs. */
static Line newton_step(const GArray *points, Line line, bool free_slope, Line *variances)
{
    Line gradient = {0};
    double plain = 1e-12;
    double mixed = 0;
    double squared = 1e-12;
    for (size_t i = 0; i < points->len; i++) {
        Point point = g_array_index(points, Point, i);
        double chance = sigmoid(line.intercept + line.slope * point.x);
        double curvature = point.weight * chance * (1 - chance);
        gradient.intercept += point.weight * (point.target - chance);
        gradient.slope += free_slope * point.weight * (point.target - chance) * point.x;
        plain += curvature;
        mixed += free_slope * curvature * point.x;
        squared += curvature * point.x * point.x;
    }
    double determinant = fmax(plain * squared - mixed * mixed, 1e-12 * plain * squared);
    *variances = (Line){squared / determinant, plain / determinant};
    return (Line){(squared * gradient.intercept - mixed * gradient.slope) / determinant,
                  (plain * gradient.slope - mixed * gradient.intercept) / determinant};
}

static Line fit_line(const GArray *points, Line line, bool free_slope)
{
    for (int iteration = 0; iteration < 200; iteration++) {
        Line step = newton_step(points, line, free_slope, &(Line){0});
        double length = hypot(step.intercept, step.slope);
        double share = fmin(1, (2 + hypot(line.intercept, line.slope) / 2) / length);
        line = (Line){line.intercept + share * step.intercept, line.slope + share * step.slope};
        if (length < 1e-9)
            break;
    }
    return line;
}

static double straightened(Calibration calibration, double score)
{
    return calibration.slope * calibration.knee * asinh(score / calibration.knee);
}

void calibration_apply(Calibration calibration, const double *scores, size_t width, double *probabilities)
{
    if (width == 1) {
        *probabilities = calibration_probability(calibration, *scores);
        return;
    }
    for (size_t c = 0; c < width; c++)
        probabilities[c] = straightened(calibration, scores[c]);
    double total = log_sum_exp(probabilities, width, width);
    for (size_t c = 0; c < width; c++)
        probabilities[c] = exp(probabilities[c] - total);
}

/* Each class is given one subject's worth of doubt, as in Platt's targets. */
static double softened_loss(const Predictions *predictions, Calibration calibration)
{
    size_t width = predictions->width;
    size_t n = predictions->cohort->n;
    g_autofree double *probabilities = g_new(double, width);
    double loss = 0;
    for (size_t cell = 0; cell < predictions->scores->rows * n; cell++) {
        calibration_apply(calibration, predictions->scores->data + cell * width, width, probabilities);
        for (size_t c = 0; c < width && !isnan(probabilities[0]); c++)
            loss -= ((int)c == predictions->cohort->members[cell % n].label ? 1 : 1 / (double)n) *
                    log(fmax(probabilities[c], 1e-300));
    }
    return loss;
}

/* The loss is convex in the slope, so a ternary search finds it. */
static Calibration fit_shared_slope(const Predictions *predictions, double knee)
{
    double low = log(LEAST_SLOPE / knee);
    double high = log(1000 / knee);
    while (high - low > 1e-3) {
        double third = (high - low) / 3;
        if (softened_loss(predictions, (Calibration){0, exp(low + third), knee, 0.5}) <=
            softened_loss(predictions, (Calibration){0, exp(high - third), knee, 0.5}))
            high -= third;
        else
            low += third;
    }
    return (Calibration){0, exp(low), knee, 0.5};
}

Calibration calibration_fit(const Predictions *predictions)
{
    double knee = find_knee(predictions->scores);
    if (predictions->width > 1)
        return fit_shared_slope(predictions, knee);
    g_autoptr(GArray) points = gather_points(predictions, knee);
    Line line = fit_line(points, (Line){0, 0}, true);
    if (!(line.slope >= LEAST_SLOPE))
        line = fit_line(points, (Line){0, LEAST_SLOPE}, false);
    return (Calibration){line.intercept, line.slope / knee, knee, 0.5};
}

double calibration_probability(Calibration calibration, double score)
{
    return sigmoid(calibration.intercept + straightened(calibration, score));
}

double calibration_boundary(Calibration calibration)
{
    return calibration.knee *
           sinh((log_odds(calibration.threshold) - calibration.intercept) / (calibration.slope * calibration.knee));
}

void predictions_calibrate(const Predictions *predictions, size_t repeat, const bool *wanted, Calibration calibration)
{
    size_t width = predictions->width;
    for (size_t i = 0; i < predictions->cohort->n; i++) {
        double *probabilities = matrix_row(predictions->probabilities, repeat) + i * width;
        if (wanted && !wanted[i])
            continue;
        calibration_apply(calibration, matrix_row(predictions->scores, repeat) + i * width, width, probabilities);
        if (predictions->calls)
            matrix_row(predictions->calls, repeat)[i] = call_from(probabilities, width, calibration.threshold);
    }
}

static Coefficient regress_on_log_odds(const Ranking *ranking, bool free_slope)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    double lowest[2] = {INFINITY, INFINITY};
    double highest[2] = {-INFINITY, -INFINITY};
    for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
        Point point = {log_odds(entry->score), entry->positive, entry->weight};
        g_array_append_val(points, point);
        lowest[entry->positive] = fmin(lowest[entry->positive], point.x);
        highest[entry->positive] = fmax(highest[entry->positive], point.x);
    }
    bool overlap = lowest[0] < highest[1] && lowest[1] < highest[0];
    if (free_slope ? !overlap : ranking->totals[0] == 0 || ranking->totals[1] == 0)
        return (Coefficient){NAN, NAN};
    Line line = fit_line(points, (Line){0, !free_slope}, free_slope);
    Line variances = {0};
    newton_step(points, line, free_slope, &variances);
    return free_slope ? (Coefficient){line.slope, variances.slope} : (Coefficient){line.intercept, variances.intercept};
}

Coefficient calibration_slope(const Ranking *ranking)
{
    return regress_on_log_odds(ranking, true);
}

Coefficient calibration_intercept(const Ranking *ranking)
{
    return regress_on_log_odds(ranking, false);
}
