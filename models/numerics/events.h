/* The order of events in the scaled event-based model (Fonteijn et al. 2012; Tandon et al. 2023).
 *
 * Markers turn abnormal a cluster at a time. At stage k those of the first k clusters are abnormal, all stages are
 * equally likely beforehand, and markers are independent within a stage. Markers beyond the clusters' sizes are left
 * out: they lie in one more cluster, which says nothing about the stage. */
#pragma once

#include "models/base/matrix.h"
#include "models/base/random.h"

typedef struct {
    const Matrix *evidence; /* for each marker and subject, log(abnormal density / normal density) */
    const double *alone;    /* for each marker, what leaving it out adds to the log-likelihood */
    const size_t *sizes;
    size_t n_clusters;
} EventProblem;

typedef struct {
    size_t starts, tries; /* of the greedy search */
    size_t steps, burn_in;
} EventChain;

typedef struct {
    size_t *cluster;       /* of each marker in the best order that was seen */
    Matrix *positions;     /* for each marker, the posterior share of each cluster, and last of being left out */
    double log_likelihood; /* of the best order, less that of all markers being normal */
    double posterior;      /* of the best order */
} EventOrder;

void event_order_free(EventOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventOrder, event_order_free)

double events_count_orders(const EventProblem *problem);
/* One given order; `cluster` has each marker's. The sizes are not read. */
EventOrder *events_given(const EventProblem *problem, const size_t *cluster);
/* The exact posterior. O(orders * subjects * clusters). */
EventOrder *events_enumerate(const EventProblem *problem);
/* Metropolis steps from the best of several greedy searches. Each swaps two markers of different clusters. The
 * likelihoods of recent orders are remembered, so most steps cost O(1). */
EventOrder *events_sample(const EventProblem *problem, EventChain chain, Random random);
