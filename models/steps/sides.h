/* For the steps that correct a sample with a side file, such as its blank. */
#pragma once

#include "models/base/method.h"

/* The side file of each replicate behind the row, put onto a layout, and averaged. NULL, with the row refused, where
 * one is absent or does not cover the layout. */
Matrix *row_side(Row *row, Side side, const Layout *layout);
