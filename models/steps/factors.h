/* What the steps that decompose EEMs share: a sample is projected on a frozen basis, whose rows are whole EEMs. */
#pragma once

#include "models/base/method.h"
#include "models/numerics/cube.h"

// clang-format off
#define FACTOR_PARAMS \
    {"components", PARAM_INTEGER, "How many components are fitted.", "6", .low = 1, .high = 30}, \
    {"tolerance", PARAM_NUMBER, "It has converged when the residual falls by less than this share of itself.", "1e-6", \
     .low = 1e-12, .high = 0.01}, \
    {"iterations", PARAM_INTEGER, "The most iterations that are made in each phase.", "2500", .low = 1, .high = 100000}

/* Their states start with these arrays. */
#define FACTOR_ARRAYS \
    {.name = "emission", .shape = "fm"}, {.name = "excitation", .shape = "fx"}, {.name = "fit", .shape = "14"}
// clang-format on

enum { FACTOR_EMISSION, FACTOR_EXCITATION, FACTOR_FIT, FACTOR_OWN_ARRAYS };

/* For check: there are no more components than samples or wavelengths. */
bool factors_check(const Stage *stage, size_t rows, GError **error);

/* The cohort's rows as a cube. Fails where they hold nothing but zeros. */
Cube *factors_cube(const Cohort *cohort, GError **error);

/* For fit: keeps how well the model fitted. */
void factors_keep_fit(Stage *stage, const Cube *cube, double residual, size_t iterations, bool converged);

/* For prepare: takes the basis. */
void factors_prepare(Stage *stage, Matrix *basis, bool non_negative);

/* The least-squares scores over the cells that are present. Adds "component_scores" and "residual" to the details. */
void factors_apply(const Stage *stage, Row *row);

/* The axes, the loadings with their peaks, and the fit. */
json_t *factors_describe(const Stage *stage);
json_t *factors_describe_peak(const Stage *stage, size_t component);

/* For review: adds each member's leverage, names the outliers, and warns of a fit that did not converge. */
void factors_review(const Stage *stage, const Review *review);
