#include "models/base/layout.h"

#include "models/base/limits.h"
#include "models/base/order.h"

#include <math.h>

static const double JUMP = 10;

const char *const scale_names[N_SCALES] = {NULL, "intensity", "counts", "log", "log-cpm"};

static bool jumps_before(const double *at, size_t n, size_t i)
{
    double before = i >= 2 ? at[i - 1] - at[i - 2] : 0;
    double after = i + 1 < n ? at[i + 1] - at[i] : 0;
    return before > 0 && after > 0 && at[i] - at[i - 1] > JUMP * fmax(before, after);
}

static Axis axis_new(const double *at, const bool *cuts, size_t n)
{
    Axis axis = {.n = n, .at = g_memdup2(at, n * sizeof *at), .starts = g_new(size_t, n + 1)};
    for (size_t i = 0; i < n; i++)
        if (i == 0 || (cuts && cuts[i]) || jumps_before(at, n, i))
            axis.starts[axis.n_regions++] = i;
    axis.starts[axis.n_regions] = n;
    axis.starts = g_renew(size_t, axis.starts, axis.n_regions + 1);
    return axis;
}

Layout *layout_spectrum_cut(const double *at, const bool *cuts, size_t n)
{
    Layout *layout = g_atomic_rc_box_new0(Layout);
    *layout = (Layout){.kind = LAYOUT_SPECTRUM, .width = n, .n_axes = 1, .axes = {axis_new(at, cuts, n)}};
    return layout;
}

Layout *layout_spectrum(const double *at, size_t n)
{
    return layout_spectrum_cut(at, NULL, n);
}

Layout *layout_image(const double *wavelengths, size_t n)
{
    Layout *layout = layout_spectrum(wavelengths, n);
    layout->kind = LAYOUT_IMAGE;
    return layout;
}

Layout *layout_eem(const double *emission, size_t emissions, const double *excitation, size_t excitations)
{
    Layout *layout = g_atomic_rc_box_new0(Layout);
    *layout = (Layout){.kind = LAYOUT_EEM,
                       .width = emissions * excitations,
                       .n_axes = 2,
                       .axes = {axis_new(emission, NULL, emissions), axis_new(excitation, NULL, excitations)}};
    return layout;
}

Layout *layout_part(const Layout *layout, const Span *spans)
{
    const double *first = layout->axes[0].at + spans[0].first;
    return layout->kind == LAYOUT_EEM ? layout_eem(first, spans[0].n, layout->axes[1].at + spans[1].first, spans[1].n)
                                      : layout_spectrum(first, spans[0].n);
}

Layout *layout_features(char **names)
{
    Layout *layout = g_atomic_rc_box_new0(Layout);
    *layout = (Layout){.kind = LAYOUT_FEATURES, .width = g_strv_length(names), .names = names};
    return layout;
}

static char **pick_texts(char *const *texts, const size_t *columns, size_t n)
{
    char **picked = texts ? g_new0(char *, n + 1) : NULL;
    for (size_t j = 0; texts && j < n; j++)
        picked[j] = g_strdup(texts[columns ? columns[j] : j]);
    return picked;
}

Layout *layout_pick(const Layout *layout, const size_t *columns, size_t n)
{
    char **names = g_new0(char *, n + 1);
    for (size_t j = 0; j < n; j++)
        names[j] = layout_column_name(layout, columns ? columns[j] : j);
    Layout *picked = layout_features(names);
    picked->symbols = pick_texts(layout->symbols, columns, n);
    picked->biotypes = pick_texts(layout->biotypes, columns, n);
    picked->scale = layout->scale;
    return picked;
}

const char *layout_gene(const Layout *layout, size_t column)
{
    return layout->symbols && *layout->symbols[column] ? layout->symbols[column] : layout->names[column];
}

Layout *layout_numbered(const char *prefix, size_t n)
{
    char **names = g_new0(char *, n + 1);
    for (size_t i = 0; i < n; i++)
        names[i] = g_strdup_printf("%s%zu", prefix, i + 1);
    return layout_features(names);
}

Layout *layout_ref(const Layout *layout)
{
    return g_atomic_rc_box_acquire((Layout *)layout);
}

static void layout_clear(void *data)
{
    Layout *layout = data;
    for (size_t a = 0; a < layout->n_axes; a++) {
        g_free(layout->axes[a].at);
        g_free(layout->axes[a].starts);
    }
    json_decref(layout->masks);
    g_strfreev(layout->names);
    g_strfreev(layout->symbols);
    g_strfreev(layout->biotypes);
}

void layout_unref(Layout *layout)
{
    if (layout)
        g_atomic_rc_box_release_full(layout, layout_clear);
}

bool layout_equal(const Layout *a, const Layout *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->width != b->width)
        return false;
    for (size_t k = 0; k < a->n_axes; k++)
        if (a->axes[k].n != b->axes[k].n || memcmp(a->axes[k].at, b->axes[k].at, a->axes[k].n * sizeof(double)) != 0)
            return false;
    return !a->names || g_strv_equal((const char *const *)a->names, (const char *const *)b->names);
}

const char *layout_kind_name(LayoutKind kind)
{
    return kind == LAYOUT_SPECTRUM ? "spectrum"
           : kind == LAYOUT_EEM    ? "eem"
           : kind == LAYOUT_IMAGE  ? "image"
                                   : "features";
}

const char *layout_axis_name(const Layout *layout, size_t axis)
{
    return layout->kind == LAYOUT_IMAGE ? "wavelengths"
           : layout->kind != LAYOUT_EEM ? "axis"
           : axis == EMISSION           ? "emission"
                                        : "excitation";
}

char *layout_column_name(const Layout *layout, size_t column)
{
    const Axis *axes = layout->axes;
    if (layout->kind == LAYOUT_EEM)
        return g_strdup_printf("ex %.10g em %.10g", axes[EXCITATION].at[column % axes[EXCITATION].n],
                               axes[EMISSION].at[column / axes[EXCITATION].n]);
    return layout->names ? g_strdup(layout->names[column]) : g_strdup_printf("%.10g", axes[0].at[column]);
}

json_t *layout_to_json(const Layout *layout)
{
    json_t *json = json_object();
    for (size_t a = 0; a < layout->n_axes; a++)
        json_object_set_new(json, layout_axis_name(layout, a), json_figures(layout->axes[a].at, layout->axes[a].n));
    json_object_update_new(json, json_pack("{so* so* so* ss*}", "features", json_texts(layout->names), "symbols",
                                           json_texts(layout->symbols), "biotypes", json_texts(layout->biotypes),
                                           "scale", scale_names[layout->scale]));
    return json;
}

json_t *layout_describe_feature(const Layout *layout, size_t column)
{
    g_autofree char *name = layout_column_name(layout, column);
    return json_pack("{ss ss* ss*}", "feature", name, "symbol", layout->symbols ? layout->symbols[column] : NULL,
                     "biotype", layout->biotypes ? layout->biotypes[column] : NULL);
}

json_t *layout_values_to_json(const Layout *layout, const double *values)
{
    if (layout->kind != LAYOUT_EEM)
        return json_figures(values, layout->width);
    json_t *rows = json_array();
    for (size_t j = 0; j < layout->axes[EMISSION].n; j++)
        json_array_append_new(rows, json_figures(values + j * layout->axes[EXCITATION].n, layout->axes[EXCITATION].n));
    return rows;
}

/* NULL unless the list holds ascending numbers. */
static double *positions_from_json(const json_t *list)
{
    g_autofree double *at = g_new0(double, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) {
        at[i] = json_number_value(json_array_get(list, i));
        if (!json_is_number(json_array_get(list, i)) || (i > 0 && at[i] <= at[i - 1]))
            return NULL;
    }
    return g_steal_pointer(&at);
}

/* NULL unless the list holds n texts. */
static char **texts_from_json(const json_t *list, size_t n)
{
    g_auto(GStrv) texts = g_new0(char *, n + 1);
    for (size_t i = 0; i < n; i++)
        if (!(texts[i] = g_strdup(json_string_value(json_array_get(list, i)))))
            return NULL;
    return n > 0 ? g_steal_pointer(&texts) : NULL;
}

static Layout *features_from_json(const json_t *json, GError **error)
{
    size_t n = json_array_size(json_object_get(json, "features"));
    char **names = texts_from_json(json_object_get(json, "features"), n);
    if (!names)
        return fail_null(error, ERROR_INVALID, "the stored features are not a list of names");
    Layout *layout = layout_features(names);
    layout->symbols = texts_from_json(json_object_get(json, "symbols"), n);
    layout->biotypes = texts_from_json(json_object_get(json, "biotypes"), n);
    for (Scale scale = SCALE_UNSTATED + 1; scale < N_SCALES; scale++)
        layout->scale = g_strcmp0(json_get_text(json, "scale"), scale_names[scale]) == 0 ? scale : layout->scale;
    return layout;
}

Layout *layout_from_json(const json_t *json, GError **error)
{
    if (json_object_get(json, "features"))
        return features_from_json(json, error);
    const json_t *excitation = json_object_get(json, "excitation");
    const json_t *wavelengths = json_object_get(json, "wavelengths");
    const json_t *first = wavelengths ? wavelengths : json_object_get(json, excitation ? "emission" : "axis");
    g_autofree double *at = positions_from_json(first);
    g_autofree double *excitations = positions_from_json(excitation);
    if (!at || (excitation && !excitations) || json_array_size(first) * json_array_size(excitation) > LIMIT_FEATURES)
        return fail_null(error, ERROR_INVALID, "the stored axes are not lists of ascending numbers");
    return excitations ? layout_eem(at, json_array_size(first), excitations, json_array_size(excitation))
                       : (wavelengths ? layout_image : layout_spectrum)(at, json_array_size(first));
}

static json_t *axis_ranges(const Axis *axis)
{
    json_t *ranges = json_array();
    for (size_t r = 0; r < axis->n_regions; r++)
        json_array_append_new(ranges, json_pack("[ff]", axis->at[axis->starts[r]], axis->at[axis->starts[r + 1] - 1]));
    return ranges;
}

json_t *layout_shape(const Layout *layout)
{
    return layout->kind == LAYOUT_EEM ? json_pack("[oo]", json_count(layout->axes[0].n), json_count(layout->axes[1].n))
                                      : json_pack("[o]", json_count(layout->width));
}

json_t *layout_summarise(const Layout *layout)
{
    json_t *summary = json_pack("{so}", "shape", layout_shape(layout));
    for (size_t a = 0; a < layout->n_axes; a++)
        json_object_set_new(summary, layout_axis_name(layout, a), axis_ranges(&layout->axes[a]));
    return summary;
}

Span axis_region(const Axis *axis, size_t region)
{
    return (Span){axis->starts[region], axis->starts[region + 1] - axis->starts[region]};
}

Span axis_span(const Axis *axis, Range range)
{
    size_t first = count_below(axis->at, axis->n, range.low);
    return (Span){first, count_below(axis->at, axis->n, nextafter(range.high, INFINITY)) - first};
}

double axis_spacing(const Axis *axis)
{
    if (axis->n < 2)
        return 0;
    g_autofree double *steps = g_new(double, axis->n - 1);
    for (size_t i = 1; i < axis->n; i++)
        steps[i - 1] = axis->at[i] - axis->at[i - 1];
    return quantile_in_place(steps, axis->n - 1, 0.5);
}

bool axis_require(const Axis *axis, Range range, GError **error)
{
    g_autoptr(GString) covered = g_string_new(NULL);
    for (size_t r = 0; r < axis->n_regions; r++) {
        Span region = axis_region(axis, r);
        const double *first = axis->at + region.first;
        const double *last = first + region.n - 1;
        g_string_append_printf(covered, "%s%g to %g", r ? " and " : "", *first, *last);
        if (region.n < 2 || *first - 1.5 * (first[1] - *first) > range.low ||
            *last + 1.5 * (*last - last[-1]) < range.high)
            continue;
        if (axis_span(axis, range).n >= 2)
            return true;
        return fail(error, ERROR_AXIS, "the axis has fewer than two points from %g to %g", range.low, range.high);
    }
    return fail(error, ERROR_AXIS, "%g to %g is needed, but the axis covers %.200s", range.low, range.high,
                covered->str);
}
