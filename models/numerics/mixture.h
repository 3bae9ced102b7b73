/* Two normal components, fitted by expectation and maximisation within bounds. Each step is clipped to the bounds,
 * which is their exact maximiser, and steps are extrapolated by SQUAREM (Varadhan and Roland 2008). O(n) a step. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A mixture is an array of these. The weight is that of the first component. */
enum { MIXTURE_MEAN, MIXTURE_SD = 2, MIXTURE_WEIGHT = 4, MIXTURE_SIZE };

/* The best of five starts, on at least ten ascending z-scores. Returns its log-likelihood. */
double mixture_fit(const double *z, size_t n, double *best);

/* A normal and an abnormal component, from z-scores with the negative class first. The classes give the start and the
 * bounds: the means can only move apart, and the components only narrow. The values are pooled under one weight, or
 * with `by_class` each class has its own. False where a class has no spread. */
bool mixture_fit_marker(const double *z, size_t negatives, size_t n, bool by_class, double *fitted);

/* Of one component, without its weight. */
double mixture_log_density(const double *mixture, size_t component, double x);
/* The logarithm of the second component's density over the first's. */
double mixture_log_ratio(const double *mixture, double x);
