/* The simplex search of Nelder and Mead (1965) in Nash's form, which R's optim uses, for three parameters. */
#pragma once

enum { SIMPLEX_PARAMETERS = 3 };

typedef double Objective(const double *parameters, const void *context);

/* From the start in `parameters`, until the values agree to 1.5e-8 of the first, or for 500 evaluations. */
void simplex_minimise(Objective *objective, const void *context, double *parameters);
