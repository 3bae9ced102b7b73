/* Band indicators, defined by the recipe as small expressions. Each is compiled into postfix terms. */
#include "models/base/method.h"
#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/numerics/resample.h"

#include <math.h>

enum { MOST_TERMS = 64 };

static const double WIDTH_LEVEL = 0.75;

static const Param params[] = {
    {"indicators", PARAM_OBJECT,
     "Names with their expressions: {\"area\": [low, high]}, {\"height\": position}, {\"height\": [low, high]} for the "
     "highest point, {\"width\": [low, high]} at 75% of that, {\"sum\": [expressions]} or {\"ratio\": [two "
     "expressions]}.",
     .required = true},
    {0},
};

typedef enum { AREA, PEAK, WIDTH, HEIGHT, ADD, DIVIDE, OUTPUT } Operation;

typedef struct {
    Operation operation;
    Span span;
    double position;
} Term;

typedef struct {
    const Axis *axis;
    GArray *terms;
    size_t budget; /* of terms, for the present indicator */
} Compiler;

static bool emit(Compiler *compiler, Term term)
{
    g_array_append_val(compiler->terms, term);
    return true;
}

static bool compile_band(Compiler *compiler, Operation operation, const char *name, const json_t *expression,
                         GError **error)
{
    const Param band[] = {{name, PARAM_RANGE, "", .required = true}, {0}};
    g_autoptr(json_t) checked = params_resolve(band, expression, error);
    if (!checked)
        return false;
    Range range = param_range(json_object_get(checked, name));
    return axis_require(compiler->axis, range, error) &&
           emit(compiler, (Term){.operation = operation, .span = axis_span(compiler->axis, range)});
}

static bool compile_height(Compiler *compiler, double position, GError **error)
{
    for (size_t r = 0; r < compiler->axis->n_regions; r++) {
        Span region = axis_region(compiler->axis, r);
        if (compiler->axis->at[region.first] <= position && position <= compiler->axis->at[region.first + region.n - 1])
            return emit(compiler, (Term){HEIGHT, region, position});
    }
    return fail(error, ERROR_AXIS, "the axis does not cover %g", position);
}

// NOLINTNEXTLINE(misc-no-recursion): the budget bounds the depth
static bool compile(Compiler *compiler, const json_t *expression, GError **error)
{
    if (compiler->budget-- == 0)
        return fail(error, ERROR_INVALID, "an expression may have at most %d terms", MOST_TERMS);
    const char *name =
        json_object_size(expression) == 1 ? json_object_iter_key(json_object_iter((json_t *)expression)) : "";
    const json_t *operand = json_object_get(expression, name);
    if (g_str_equal(name, "height") && json_is_number(operand))
        return compile_height(compiler, json_number_value(operand), error);
    static const char *const bands[] = {[AREA] = "area", [PEAK] = "height", [WIDTH] = "width"};
    for (Operation band = AREA; band <= WIDTH; band++)
        if (g_str_equal(name, bands[band]))
            return compile_band(compiler, band, name, expression, error);
    bool ratio = g_str_equal(name, "ratio") && json_array_size(operand) == 2;
    if (!ratio && !(g_str_equal(name, "sum") && json_array_size(operand) > 0))
        return fail(
            error, ERROR_INVALID,
            "an expression is an object with one of area, height, width, sum (a list) or ratio (a list of two)");
    for (size_t i = 0; i < json_array_size(operand); i++) {
        if (!compile(compiler, json_array_get(operand, i), error))
            return false;
        if (i > 0)
            emit(compiler, (Term){.operation = ratio ? DIVIDE : ADD});
    }
    return true;
}

static bool prepare(Stage *stage, GError **error)
{
    json_t *indicators = json_object_get(stage->params, "indicators");
    if (json_object_size(indicators) == 0 || json_object_size(indicators) > 1000)
        return fail(error, ERROR_INVALID, "`indicators` needs 1 to 1000 entries");
    Compiler compiler = {.axis = &stage->in->axes[0], .terms = g_array_new(FALSE, FALSE, sizeof(Term))};
    stage_keep(stage, compiler.terms, (GDestroyNotify)g_array_unref);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    const char *name = NULL;
    json_t *expression = NULL;
    json_object_foreach (indicators, name, expression) {
        compiler.budget = MOST_TERMS;
        if (!compile(&compiler, expression, error))
            return fail_within(error, "`%.100s`: ", name);
        emit(&compiler, (Term){.operation = OUTPUT});
        g_strv_builder_add(names, name);
    }
    stage->out = layout_features(g_strv_builder_end(names));
    return true;
}

/* Where the band first falls to the level on the way from its top to an end, or that end if it never does. */
static double crossing(const double *at, const double *values, size_t top, size_t end)
{
    double level = WIDTH_LEVEL * values[top];
    for (size_t i = top; i != end && level > 0;) {
        size_t next = end > top ? i + 1 : i - 1;
        if (values[next] <= level)
            return at[i] + (at[next] - at[i]) * (values[i] - level) / (values[i] - values[next]);
        i = next;
    }
    return at[end];
}

static double measure(Term term, const double *axis, const double *row)
{
    const double *at = axis + term.span.first;
    const double *values = row + term.span.first;
    if (term.operation == AREA)
        return trapezoid(at, values, term.span.n);
    if (term.operation == HEIGHT)
        return interpolate(at, values, term.span.n, term.position);
    size_t top = index_of_highest(values, term.span.n);
    return term.operation == PEAK ? values[top]
                                  : crossing(at, values, top, term.span.n - 1) - crossing(at, values, top, 0);
}

static void apply(const Stage *stage, Row *row)
{
    const GArray *terms = stage->tables;
    double stack[MOST_TERMS + 1] = {0};
    double *top = stack;
    double *out = row->out;
    for (size_t t = 0; t < terms->len; t++) {
        Term term = g_array_index(terms, Term, t);
        if (term.operation < ADD) {
            *++top = measure(term, stage->in->axes[0].at, row->in);
            continue;
        }
        double last = *top--;
        if (term.operation == OUTPUT)
            *out++ = last;
        else
            *top = term.operation == ADD ? *top + last : *top / last;
    }
}

const Method indicators_step = {
    .name = "indicators",
    .summary = "Reduce a spectrum to named band areas, heights, widths, and their sums and ratios.",
    .params = params,
    .accepts = LAYOUT_SPECTRUM,
    .prepare = prepare,
    .apply = apply,
};
