/* Synthetic measurements for the demo and the tests. They come from formulas, and from no person. */
#pragma once

#include "models/formats/file.h"

typedef struct {
    const char *prefix; /* of the subjects' codes */
    size_t controls, cases, replicates;
    double effect; /* 0 makes the labels meaningless; 1 is a realistic difference */
    guint64 seed;
    bool labelled; /* a cohort with labels and covariates, or else samples to be scored */
} Synthesis;

/* The files of an upload of plasma-like ATR-FTIR spectra. Cases carry more lipid and less protein. */
GPtrArray *synthetic_spectra(Synthesis synthesis);
