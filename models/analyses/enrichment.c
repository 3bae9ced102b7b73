/* Which gene sets hold more of a list of genes than chance would put there, by Fisher's exact test, one-sided. The
 * background is the genes that the dataset measured, or those that `differential` tested. Each gene counts once, by its
 * symbol and in any letter case. */
#include "models/analyses/analysis.h"
#include "models/base/order.h"
#include "models/stats/distributions.h"
#include "models/stats/hypothesis.h"

enum { MEASURED = 1, IN_MODEL = 2, DIFFERENTIAL = 4, LISTED = 8 };

static const Param params[] = {
    ANALYSIS_PARAMS,
    {"gene_sets", PARAM_TEXT, "It is the id of a collection from POST /v1/gene-sets.", .required = true},
    {"model", PARAM_TEXT, .help = "The id of a model, whose selected genes are tested."},
    {"differential", PARAM_TEXT, .help = "The id of a differential analysis, whose significant genes are tested."},
    {"genes", PARAM_TEXTS, .help = "Genes of your own. With more than one of these three, their overlap is tested."},
    {"smallest", PARAM_INTEGER, "Sets with fewer measured genes are not tested.", "1", .low = 1, .high = 1e6},
    {"largest", PARAM_INTEGER, "Nor are those with more.", "1000000", .low = 1, .high = 1e6},
    {0},
};

typedef struct {
    GHashTable *marks;   /* gene in upper case -> where it appears */
    GHashTable *symbols; /* the dataset's feature -> its gene */
    unsigned wanted;     /* the marks of a gene that is tested */
} Genes;

static unsigned marks_of(const Genes *genes, const char *gene)
{
    g_autofree char *key = g_ascii_strup(gene, -1);
    return GPOINTER_TO_UINT(g_hash_table_lookup(genes->marks, key));
}

static void mark(Genes *genes, const char *feature, unsigned where)
{
    const char *gene = g_hash_table_lookup(genes->symbols, feature);
    gene = gene ? gene : feature;
    unsigned marks = marks_of(genes, gene) | where;
    if (*gene && (marks & MEASURED))
        g_hash_table_insert(genes->marks, g_ascii_strup(gene, -1), GUINT_TO_POINTER(marks));
}

static const json_t *findings_of(const Inquiry *inquiry, const char *input, const char *finding)
{
    return json_object_get(json_object_get(json_object_get(inquiry->inputs, input), "findings"), finding);
}

static void mark_all(const Inquiry *inquiry, Genes *genes)
{
    const Layout *layout = inquiry->dataset->layout;
    const json_t *table = findings_of(inquiry, "differential", "table");
    for (size_t j = 0; j < layout->width; j++) {
        g_hash_table_insert(genes->symbols, layout->names[j], layout->symbols ? layout->symbols[j] : layout->names[j]);
        if (!table)
            mark(genes, layout->names[j], MEASURED);
    }
    for (size_t i = 0; i < json_array_size(table); i++)
        if (json_is_number(json_object_get(json_array_get(table, i), "p")))
            mark(genes, json_get_text(json_array_get(table, i), "feature"), MEASURED);
    const json_t *selected = findings_of(inquiry, "model", "selected");
    for (size_t i = 0; i < json_array_size(selected); i++)
        mark(genes, json_get_text(json_array_get(selected, i), "feature"), IN_MODEL);
    for (json_int_t i = json_integer_value(findings_of(inquiry, "differential", "n_significant")); i-- > 0;)
        mark(genes, json_get_text(json_array_get(table, (size_t)i), "feature"), DIFFERENTIAL);
    const json_t *listed = json_object_get(inquiry->params, "genes");
    for (size_t i = 0; i < json_array_size(listed); i++)
        mark(genes, json_string_value(json_array_get(listed, i)), LISTED);
    genes->wanted = MEASURED | (selected ? IN_MODEL : 0U) | (table ? DIFFERENTIAL : 0U) | (listed ? LISTED : 0U);
}

/* The genes whose marks, among those in `which`, are exactly `are`. */
static size_t count_genes(const Genes *genes, unsigned which, unsigned are)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, genes->marks);
    size_t count = 0;
    for (void *marks = NULL; g_hash_table_iter_next(&each, NULL, &marks);)
        count += (GPOINTER_TO_UINT(marks) & which) == are;
    return count;
}

static bool plan(Inquiry *inquiry, GError **error)
{
    if (!inquiry->dataset->layout->names)
        return fail(error, ERROR_INVALID, "`enrichment` needs a dataset of genes, not of the modality %s",
                    inquiry->dataset->modality);
    if (json_object_get(inquiry->inputs, "model") && !findings_of(inquiry, "model", "selected"))
        return fail(error, ERROR_INVALID, "the recipe of that `model` selects no genes");
    if (json_object_get(inquiry->inputs, "differential") && !findings_of(inquiry, "differential", "n_significant"))
        return fail(error, ERROR_INVALID, "`differential` has to name an analysis of that kind");
    return json_object_size(inquiry->inputs) > 1 || json_object_get(inquiry->params, "genes") ||
           fail(error, ERROR_INVALID, "give `model`, `differential` or `genes`");
}

/* NULL where its size is outside the limits. */
static json_t *test_set(const Inquiry *inquiry, const Genes *genes, const json_t *set, double drawn)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) hits = json_array();
    const json_t *members = json_object_get(set, "genes");
    for (size_t i = 0; i < json_array_size(members); i++) {
        const char *gene = json_string_value(json_array_get(members, i));
        unsigned marks = marks_of(genes, gene);
        if (marks && g_hash_table_add(seen, g_ascii_strup(gene, -1)) && (marks & genes->wanted) == genes->wanted)
            json_array_append(hits, json_array_get(members, i));
    }
    size_t size = g_hash_table_size(seen);
    if (size < json_get_count(inquiry->params, "smallest") || size > json_get_count(inquiry->params, "largest"))
        return NULL;
    double total = g_hash_table_size(genes->marks);
    double found = (double)json_array_size(hits);
    double expected = drawn * (double)size / total;
    return json_pack("{sO sO so so so so so sn sO}", "set", json_object_get(set, "set"), "description",
                     json_object_get(set, "description"), "size", json_count(size), "n_genes",
                     json_count(json_array_size(hits)), "expected", json_figure(expected), "fold_enrichment",
                     json_figure(found / expected), "p",
                     json_figure(hypergeometric_upper_tail(found, (double)size, total, drawn)), "q", "genes", hits);
}

/* Every set counts towards the false discovery rate, but only those that hold a gene of the list are kept. */
static json_t *rank_sets(const json_t *tested)
{
    size_t n = json_array_size(tested);
    g_autofree double *p = g_new0(double, n);
    for (size_t s = 0; s < n; s++)
        p[s] = json_get_number(json_array_get(tested, s), "p");
    g_autofree double *q = benjamini_hochberg(p, n);
    g_autofree size_t *order = order_ascending(p, n);
    json_t *table = json_array();
    for (size_t k = 0; k < n; k++) {
        json_t *row = json_array_get(tested, order[k]);
        json_object_set_new(row, "q", json_figure(q[order[k]]));
        if (json_get_count(row, "n_genes") > 0)
            json_array_append(table, row);
    }
    return table;
}

static bool run(Inquiry *inquiry, GError **error)
{
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
    Genes genes = {marks, symbols, 0};
    mark_all(inquiry, &genes);
    size_t drawn = count_genes(&genes, genes.wanted, genes.wanted);
    const json_t *sets = json_object_get(json_object_get(inquiry->inputs, "gene_sets"), "sets");
    g_autoptr(json_t) tested = json_array();
    for (size_t s = 0; s < json_array_size(sets); s++)
        json_array_append_new(tested, test_set(inquiry, &genes, json_array_get(sets, s), (double)drawn));
    if (json_array_size(tested) == 0)
        return fail(error, ERROR_INVALID,
                    "no set of that size holds any of the dataset's genes, such as %s; an `annotation` gives probes "
                    "their symbols",
                    layout_gene(inquiry->dataset->layout, 0));
    if (drawn == 0)
        json_append_text(inquiry->warnings, "the list holds none of the dataset's genes, so nothing can be enriched");
    unsigned both = IN_MODEL | DIFFERENTIAL;
    json_t *venn = (genes.wanted & both) != both
                       ? NULL
                       : json_pack("{so so so}", "model_only", json_count(count_genes(&genes, both, IN_MODEL)),
                                   "differential_only", json_count(count_genes(&genes, both, DIFFERENTIAL)), "both",
                                   json_count(count_genes(&genes, both, both)));
    json_object_update_new(inquiry->findings,
                           json_pack("{so so so so* so}", "n_genes", json_count(drawn), "n_background",
                                     json_count(g_hash_table_size(marks)), "n_sets",
                                     json_count(json_array_size(tested)), "venn", venn, "table", rank_sets(tested)));
    return true;
}

const Analysis enrichment_analysis = {
    .name = "enrichment",
    .summary =
        "Find the gene sets that are over-represented among a model's genes, the differential genes, or their overlap.",
    .params = params,
    .plan = plan,
    .run = run,
};
