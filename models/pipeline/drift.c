#include "models/pipeline/drift.h"

#include "models/base/order.h"
#include "models/pipeline/domain.h"
#include "models/pipeline/outcome.h"
#include "models/stats/distributions.h"

#include <math.h>

/* A drift puts more than this share where training had a tenth, with a p below that. */
static const double DRIFTING_SHARE = 0.3;
static const double DRIFTING_P = 0.001;

json_t *drift_reference(double *values, size_t n, size_t specimens)
{
    return json_pack(
        "{so so so so}", "n", json_count(specimens), "tenth", json_figure(quantile_in_place(values, n, 0.1)), "median",
        json_figure(quantile_in_place(values, n, 0.5)), "ninetieth", json_figure(quantile_in_place(values, n, 0.9)));
}

/* By Fisher's exact test, of the fuller tail. `unit` turns the values into those of the reference. */
static json_t *compare(const char *name, const json_t *reference, double unit, double *values, size_t n)
{
    double tails[2] = {0};
    size_t present = 0;
    for (size_t i = 0; i < n; i++) {
        values[present] = values[i] * unit;
        tails[0] += values[present] < json_get_number(reference, "tenth");
        tails[1] += values[present] > json_get_number(reference, "ninetieth");
        present += !isnan(values[present]);
    }
    double trained = json_get_number(reference, "n");
    if (present == 0 || !(trained > 0 && trained < 1e9))
        return NULL;
    double beyond = fmax(tails[0], tails[1]);
    double p =
        hypergeometric_upper_tail(beyond, beyond + ceil(trained / 10), (double)present + trained, (double)present);
    return json_pack("{ss so so so ss so so sb}", "measure", name, "n", json_count(present), "median",
                     json_figure(quantile_in_place(values, present, 0.5)), "training_median",
                     json_figure(json_get_number(reference, "median")), "side", tails[0] > tails[1] ? "low" : "high",
                     "share_beyond", json_figure(beyond / (double)present), "p", json_figure(p), "drifted",
                     beyond > DRIFTING_SHARE * (double)present && p < DRIFTING_P);
}

static json_t *compare_all(const Model *model, const json_t *outcomes)
{
    enum { SCORE = N_DISTANCES + POSITION_COMPONENTS, N_MEASURES };
    g_autoptr(Matrix) values = matrix_new(N_MEASURES, json_array_size(outcomes));
    for (size_t i = 0; i < values->cols; i++) {
        const json_t *details = json_object_get(json_array_get(outcomes, i), "details");
        for (size_t d = 0; d < N_DISTANCES; d++)
            matrix_row(values, d)[i] =
                json_get_number(json_object_get(details, "distances"), distance_names[INPUT_SUBSPACE][d]);
        for (size_t k = 0; k < POSITION_COMPONENTS; k++) {
            const json_t *score = json_array_get(json_object_get(details, "position"), k);
            matrix_row(values, N_DISTANCES + k)[i] = json_is_number(score) ? json_number_value(score) : NAN;
        }
        matrix_row(values, SCORE)[i] = json_get_number(json_array_get(outcomes, i), "score");
    }
    const json_t *domain = json_object_get(model->about, "domain");
    json_t *measures = json_array();
    for (size_t d = 0; d < N_DISTANCES; d++) {
        const char *name = distance_names[INPUT_SUBSPACE][d];
        const json_t *reference = json_object_get(json_object_get(domain, "distances"), name);
        json_array_append_new(measures, compare(name, reference, json_get_number(reference, "limit"),
                                                matrix_row(values, d), values->cols));
    }
    for (size_t k = 0; k < POSITION_COMPONENTS; k++) {
        g_autofree char *name = g_strdup_printf("component %zu", k + 1);
        json_array_append_new(measures, compare(name, json_array_get(json_object_get(domain, "position"), k), 1,
                                                matrix_row(values, N_DISTANCES + k), values->cols));
    }
    json_array_append_new(measures,
                          compare("score", json_object_get(json_object_get(model->about, "decision"), "scores"), 1,
                                  matrix_row(values, SCORE), values->cols));
    return measures;
}

json_t *drift_describe(const Model *model, const json_t *outcomes)
{
    g_autoptr(json_t) fresh = json_array();
    json_t *codes = json_object();
    size_t indeterminate = 0;
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        json_t *outcome = json_array_get(outcomes, i);
        const json_t *flags = json_object_get(outcome, "flags");
        if (json_has_flag(flags, FLAG_TRAINING_SUBJECT))
            continue;
        json_array_append(fresh, outcome);
        indeterminate += outcome_is_indeterminate(outcome);
        for (size_t f = 0; f < json_array_size(flags); f++)
            json_increment(codes, json_get_text(json_array_get(flags, f), "code"));
    }
    json_t *measures = compare_all(model, fresh);
    bool drifted = false;
    for (size_t m = 0; m < json_array_size(measures); m++)
        drifted |= json_get_flag(json_array_get(measures, m), "drifted");
    return json_pack("{so so so sb so}", "n_results", json_count(json_array_size(fresh)), "n_indeterminate",
                     json_count(indeterminate), "flags", codes, "drifted", drifted, "measures", measures);
}
