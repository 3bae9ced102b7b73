/* What a batch that has been read must be before it is kept or scored. */
#pragma once

#include "models/base/batch.h"

/* Fails where the values cannot be a measurement: flat, a spectrum with holes, or an EEM whose axes are swapped. */
bool sample_check(const Sample *sample, const char *modality, GError **error);

bool samples_check(const Batch *batch, GError **error);

/* That also settles the scale of expression values, and turns transmittance into absorbance.
 */
bool batch_check(Batch *batch, GError **error);

/* Puts all samples on one layout: the commonest grid, over the range that they all cover, or all of a panel's features.
 * Warns of what that changed, and fails where it would drop more than a fifth of the grid. */
bool batch_unify(Batch *batch, GError **error);
/* The same on a given layout, which every sample has to cover. */
bool batch_conform(Batch *batch, const Layout *grid, GError **error);
