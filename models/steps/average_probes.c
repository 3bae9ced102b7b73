#include "models/base/method.h"

#include <math.h>

static const Param params[] = {
    {"unannotated", PARAM_TEXT, "What becomes of the probes without a symbol.", "\"drop\"", .choices = "drop keep"},
    {0},
};

/* The table has each probe's column in the output, plus one; 0 drops it. */
static bool prepare(Stage *stage, GError **error)
{
    const Layout *in = stage->in;
    stage->idle = !in->symbols;
    if (stage->idle)
        return true;
    bool keeps_all = g_str_equal(json_get_text(stage->params, "unannotated"), "keep");
    size_t *targets = g_new0(size_t, in->width);
    stage_keep(stage, targets, g_free);
    g_autofree size_t *firsts = g_new0(size_t, in->width);
    g_autoptr(GHashTable) genes = g_hash_table_new(g_str_hash, g_str_equal);
    size_t n = 0;
    for (size_t j = 0; j < in->width; j++) {
        if (!*in->symbols[j] && !keeps_all)
            continue;
        targets[j] = GPOINTER_TO_SIZE(g_hash_table_lookup(genes, layout_gene(in, j)));
        if (!targets[j]) {
            firsts[n] = j;
            g_hash_table_insert(genes, (char *)layout_gene(in, j), GSIZE_TO_POINTER(targets[j] = ++n));
        }
    }
    stage->out = layout_pick(in, firsts, n);
    for (size_t g = 0; g < n; g++) {
        g_free(stage->out->names[g]);
        stage->out->names[g] = g_strdup(layout_gene(in, firsts[g]));
    }
    return n > 0 || fail(error, ERROR_INVALID, "no feature that is left has a symbol");
}

static void apply(const Stage *stage, Row *row)
{
    const size_t *targets = stage->tables;
    g_autofree double *counts = g_new0(double, stage->out->width);
    for (size_t j = 0; j < stage->in->width; j++)
        if (targets[j] && !isnan(row->in[j])) {
            row->out[targets[j] - 1] += row->in[j];
            counts[targets[j] - 1]++;
        }
    for (size_t g = 0; g < stage->out->width; g++)
        row->out[g] /= counts[g];
}

const Method average_probes_step = {
    .name = "average-probes",
    .summary =
        "Average the probes of each gene, by the dataset's annotation. Without one, the features pass unchanged.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .takes_missing = true,
    .prepare = prepare,
    .apply = apply,
};
