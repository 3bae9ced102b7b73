/* Cholesky factors of matrices with tens of rows, where a call into LAPACK costs more than the arithmetic.
 * Matrices are n by n, row by row, and only their lower triangle is read. */
#pragma once

#include "models/base/matrix.h"

/* Replaces the lower triangle by L, where L L' is the matrix. Returns n, or else the first row that is a linear
 * combination of those before it but for that share of its diagonal. */
size_t cholesky_factor(double *matrix, size_t n, double tolerance);

/* Solves L L' x = b in place. */
void cholesky_solve(const double *factor, size_t n, double *b);

/* Writes the inverse of L, transposed: an upper triangle U, where U U' is the inverse of the matrix. */
void cholesky_invert(const double *factor, size_t n, double *upper);

/* The logarithm of the matrix's determinant. */
double cholesky_log_determinant(const double *factor, size_t n);

/* The factor, and the inverse, of a positive semi-definite matrix. Where it is singular, the least ridge that mends
 * that is added. */
Matrix *cholesky_factor_ridged(const Matrix *matrix);
Matrix *cholesky_inverse(const Matrix *matrix);
