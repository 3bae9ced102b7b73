/* What the columns of a row of values mean: points on axes in physical units, or named features. */
#pragma once

#include "models/base/params.h"

/* Ascending positions. A region is an unbroken stretch; no step smooths or interpolates across two. */
typedef struct {
    size_t n;
    double *at;
    size_t n_regions;
    size_t *starts; /* n_regions + 1 indices */
} Axis;

typedef struct {
    size_t first, n;
} Span;

typedef enum {
    LAYOUT_FEATURES = 1,
    LAYOUT_SPECTRUM = 2,
    LAYOUT_EEM = 4,
    LAYOUT_ANY = 7,   /* of those, whose rows hold all their values */
    LAYOUT_IMAGE = 8, /* its rows are only the mean spectra of its samples' pixels */
} LayoutKind;

/* The axes of an EEM. Its row holds all the excitations of the first emission, then those of the second. */
enum { EMISSION, EXCITATION };

/* What expression values are. The steps that convert them act on their own scale, and let the others pass. */
typedef enum { SCALE_UNSTATED, SCALE_INTENSITY, SCALE_COUNTS, SCALE_LOG, SCALE_LOG_CPM, N_SCALES } Scale;

extern const char *const scale_names[N_SCALES];

/* Immutable once shared, and counted by reference. */
typedef struct {
    LayoutKind kind;
    size_t width;
    size_t n_axes;
    Axis axes[2];
    char **names;               /* LAYOUT_FEATURES only */
    char **symbols, **biotypes; /* of each feature, or "" where unknown; NULL without an annotation */
    Scale scale;
    size_t band;   /* where the features are a scalogram, how many each scale has; otherwise 0 */
    json_t *masks; /* LAYOUT_IMAGE only: the parameters of the masks so far, or NULL */
} Layout;

/* Copies the ascending positions. A jump of more than ten times the steps beside it starts a region. */
Layout *layout_spectrum(const double *at, size_t n);

/* The same, where regions also start at the indices that `cuts` marks. */
Layout *layout_spectrum_cut(const double *at, const bool *cuts, size_t n);

Layout *layout_image(const double *wavelengths, size_t n);
/* Two images have the same channels where their wavelengths are within this share of a step. */
#define IMAGE_GRID_TOLERANCE 0.1
Layout *layout_eem(const double *emission, size_t emissions, const double *excitation, size_t excitations);

/* One span of each axis. */
Layout *layout_part(const Layout *layout, const Span *spans);

/* Takes the names. */
Layout *layout_features(char **names);

/* Some columns of any layout, or all for NULL, as features with their annotation and scale. */
Layout *layout_pick(const Layout *layout, const size_t *columns, size_t n);

/* A feature's gene symbol, or without one its name. */
const char *layout_gene(const Layout *layout, size_t column);

/* Features called PREFIX1, PREFIX2 and so on. */
Layout *layout_numbered(const char *prefix, size_t n);

Layout *layout_ref(const Layout *layout);
void layout_unref(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_unref)

bool layout_equal(const Layout *a, const Layout *b);
const char *layout_kind_name(LayoutKind kind);
const char *layout_axis_name(const Layout *layout, size_t axis);

/* A column's name or position, for g_free. */
char *layout_column_name(const Layout *layout, size_t column);

/* {"axis": [...]}, {"emission": [...], "excitation": [...]} or {"features": [...]}, and back. */
json_t *layout_to_json(const Layout *layout);
Layout *layout_from_json(const json_t *json, GError **error);

/* {"feature"}, with its "symbol" and "biotype" where the layout has an annotation. */
json_t *layout_describe_feature(const Layout *layout, size_t column);

/* A row as a list, or for an EEM as a list for each emission. */
json_t *layout_values_to_json(const Layout *layout, const double *values);

/* The size of a layout as a list; and that with the ranges that it covers. */
json_t *layout_shape(const Layout *layout);
json_t *layout_summarise(const Layout *layout);

Span axis_region(const Axis *axis, size_t region);

/* The points that lie in a range, both ends included. */
Span axis_span(const Axis *axis, Range range);

/* The median distance between neighbours. */
double axis_spacing(const Axis *axis);

/* Fails unless one region reaches both ends of the range, give or take a step, with two points inside. */
bool axis_require(const Axis *axis, Range range, GError **error);
