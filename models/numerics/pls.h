/* Partial least squares for one response, by NIPALS without deflating the data. Components are added on demand,
 * so a search over their number pays for each once. O(n p) a component. */
#pragma once

#include "models/base/matrix.h"

typedef struct Pls Pls;

/* Takes the centred rows, and copies the response. */
Pls *pls_new(Matrix *centred, const double *response);
void pls_free(Pls *pls);

/* Fits up to that many components, and returns how many of them the data hold. */
size_t pls_extend(Pls *pls, size_t components);

/* The regression coefficients, and each column's variable importance in projection (Wold et al. 1993). */
Matrix *pls_coefficients(const Pls *pls, size_t components);
Matrix *pls_importance(const Pls *pls, size_t components);
