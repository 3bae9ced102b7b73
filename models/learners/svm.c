/* A C-SVM and an epsilon-SVR, solved by libsvm on a precomputed kernel. The score is the decision value, of each class
 * against the rest, or the prediction. The candidates of a search share one Gram matrix. Memory is O(n^2). */
#include "models/learners/learner.h"
#include "models/numerics/linalg.h"

#include <libsvm/svm.h>
#include <math.h>

enum { VECTORS, COEFFICIENTS, INTERCEPTS, GAMMA };

enum { MOST_ROWS = 12000 };

// clang-format off
#define KERNEL_PARAMS \
    {"kernel", PARAM_TEXT, "The kernel.", "\"rbf\"", .choices = "linear polynomial rbf"}, \
    {"C", PARAM_NUMBER, "The cost of a margin error.", "1.0", .low = 1e-6, .high = 1e4}, \
    {"gamma", PARAM_NUMBER, "The kernel's scale. By default 1 / (features * variance of all training values).", \
     .low = 1e-12, .high = 1e6}, \
    {"gamma_factor", PARAM_NUMBER, "Multiplies gamma, so that a search can stay near its default.", "1.0", .low = 1e-6, \
     .high = 1e6}, \
    {"degree", PARAM_INTEGER, "Of the polynomial kernel, (gamma x.y + 1) ^ degree.", "3", .low = 1, .high = 6}
// clang-format on

static const Param svr_params[] = {
    KERNEL_PARAMS,
    {"epsilon", PARAM_NUMBER, "Errors up to this many standard deviations of the target cost nothing.", "0.1", .low = 0,
     .high = 1},
    {0},
};

static const Param params[] = {
    KERNEL_PARAMS,
    {"score", PARAM_TEXT, "The decision value, or the signed distance from the boundary.", "\"decision\"",
     .choices = "decision distance"},
    CLASS_WEIGHTS_PARAM,
    {0},
};

typedef struct {
    char kind; /* the first letter of its name */
    double gamma, degree;
} Kernel;

static Kernel kernel_of(const Stage *stage, double gamma)
{
    return (Kernel){json_get_text(stage->params, "kernel")[0], gamma, json_get_number(stage->params, "degree")};
}

static double kernel_value(Kernel kernel, double product, double square_a, double square_b)
{
    if (kernel.kind == 'r')
        return exp(-kernel.gamma * fmax(0, square_a + square_b - 2 * product));
    return kernel.kind == 'p' ? pow(kernel.gamma * product + 1, kernel.degree) : product;
}

typedef struct {
    Matrix *rows, *gram;
    double default_gamma;
} Products;

static void products_free(void *work)
{
    Products *products = work;
    matrix_free(products->rows);
    matrix_free(products->gram);
    g_free(products);
}

static const Products *products_of(const Cohort *training)
{
    Products *products = cohort_recall(training, "products");
    if (products)
        return products;
    Matrix *rows = cohort_stack(training);
    double scatter = scatter_of(rows->data, rows->rows * rows->cols);
    products = g_new(Products, 1);
    *products = (Products){rows, row_gram(rows), scatter > 0 ? (double)rows->rows / scatter : 1};
    return cohort_remember(training, "products", products, products_free);
}

/* libsvm's precomputed form: each row starts with its own number, counted from 1. */
static struct svm_node *kernel_rows(const Matrix *gram, Kernel kernel, struct svm_node **rows)
{
    size_t n = gram->rows;
    struct svm_node *nodes = g_new(struct svm_node, n * (n + 2));
    for (size_t i = 0; i < n; i++) {
        rows[i] = nodes + i * (n + 2);
        rows[i][0] = (struct svm_node){0, (double)i + 1};
        rows[i][n + 1] = (struct svm_node){-1, 0};
        for (size_t j = 0; j <= i; j++) {
            double value = kernel_value(kernel, gram->data[i * n + j], gram->data[i * n + i], gram->data[j * n + j]);
            rows[i][j + 1] = (struct svm_node){(int)j + 1, value};
            rows[j][i + 1] = (struct svm_node){(int)i + 1, value};
        }
    }
    return nodes;
}

static void print_nothing(const char *text UNUSED)
{
}

static struct svm_model *solve(const Stage *stage, const struct svm_problem *problem, double *weights)
{
    static gsize silenced;
    if (g_once_init_enter(&silenced)) {
        svm_set_print_string_function(print_nothing);
        g_once_init_leave(&silenced, 1);
    }
    struct svm_parameter settings = {.svm_type = weights ? C_SVC : EPSILON_SVR,
                                     .kernel_type = PRECOMPUTED,
                                     .cache_size = 200,
                                     .eps = 1e-3,
                                     .C = json_get_number(stage->params, "C"),
                                     .p = weights ? 0 : json_get_number(stage->params, "epsilon"),
                                     .nr_weight = weights ? 2 : 0,
                                     .weight_label = (int[]){-1, 1},
                                     .weight = weights,
                                     .shrinking = 1};
    return svm_train(problem, &settings);
}

/* Writes one score's coefficient for every row, and returns its intercept. */
static double solve_one(const Stage *stage, size_t score, struct svm_problem problem, const double *row_weights,
                        double *coefficients)
{
    /* With -1 and 1 as its labels, libsvm makes decision values positive for 1 whichever comes first. */
    g_autofree double *codes = g_new(double, problem.l);
    double weights[2] = {0};
    double counts[2] = {0};
    for (int i = 0; i < problem.l; i++) {
        bool positive = problem.y[i] == positive_class(stage, score);
        codes[i] = positive ? 1 : -1;
        weights[positive] += (row_weights[i] - weights[positive]) / ++counts[positive];
    }
    problem.y = codes;
    struct svm_model *model = solve(stage, &problem, weights);
    for (int v = 0; v < model->l; v++)
        coefficients[model->sv_indices[v] - 1] = model->sv_coef[0][v];
    double intercept = model->nr_class == 2 ? -model->rho[0] : codes[0];
    svm_free_and_destroy_model(&model);
    return intercept;
}

/* On the standardised target, which it overwrites. The coefficients and the intercept are in the target's own units. */
static double regress(const Stage *stage, struct svm_problem problem, double *coefficients)
{
    size_t n = (size_t)problem.l;
    double mean = mean_of(problem.y, n);
    double spread = sqrt(scatter_of(problem.y, n) / (double)n);
    for (size_t i = 0; i < n; i++)
        problem.y[i] = spread > 0 ? (problem.y[i] - mean) / spread : 0;
    struct svm_model *model = solve(stage, &problem, NULL);
    for (int v = 0; v < model->l; v++)
        coefficients[model->sv_indices[v] - 1] = spread * model->sv_coef[0][v];
    double intercept = mean - spread * model->rho[0];
    svm_free_and_destroy_model(&model);
    return intercept;
}

/* Divides a score by the length of its normal in the kernel's space. */
static void make_distance(struct svm_node *const *kernel, size_t n, double *coefficients, double *intercept)
{
    double square = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; coefficients[i] != 0 && j < n; j++)
            square += coefficients[i] * coefficients[j] * kernel[i][j + 1].value;
    double length = square > 1e-12 ? sqrt(square) : 1;
    for (size_t i = 0; i < n; i++)
        coefficients[i] /= length;
    *intercept /= length;
}

/* Keeps the rows that any score uses. */
static void keep_support(Stage *stage, const Matrix *rows, const Matrix *coefficients)
{
    g_autoptr(Matrix) by_row = matrix_transpose(coefficients);
    size_t used = 0;
    for (size_t i = 0; i < rows->rows; i++)
        used += dot(matrix_row(by_row, i), matrix_row(by_row, i), by_row->cols) > 0;
    stage->state[VECTORS] = matrix_new(MAX(used, 1), rows->cols);
    stage->state[COEFFICIENTS] = matrix_new(MAX(used, 1), by_row->cols);
    for (size_t i = 0, v = 0; i < rows->rows; i++)
        if (dot(matrix_row(by_row, i), matrix_row(by_row, i), by_row->cols) > 0) {
            memcpy(matrix_row(stage->state[VECTORS], v), matrix_row(rows, i), rows->cols * sizeof(double));
            memcpy(matrix_row(stage->state[COEFFICIENTS], v++), matrix_row(by_row, i), by_row->cols * sizeof(double));
        }
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    size_t n = cohort_count_rows(training);
    if (n > MOST_ROWS)
        return fail(error, ERROR_INVALID, "it takes at most %d training rows, not %zu", MOST_ROWS, n);
    g_autofree double *weights = learner_row_weights(stage, training, error);
    if (!weights)
        return false;
    const Products *products = products_of(training);
    double gamma = json_get_number(stage->params, "gamma");
    gamma = (isnan(gamma) ? products->default_gamma : gamma) * json_get_number(stage->params, "gamma_factor");
    g_autofree double *labels = (cohort_regresses(training) ? cohort_row_targets : cohort_row_labels)(training);
    g_autofree struct svm_node **rows = g_new(struct svm_node *, n);
    g_autofree struct svm_node *nodes UNUSED = kernel_rows(products->gram, kernel_of(stage, gamma), rows);
    g_autoptr(Matrix) coefficients = matrix_new(scores_for(stage->n_classes), n);
    stage->state[GAMMA] = matrix_from(&gamma, 1, 1);
    stage->state[INTERCEPTS] = matrix_new(1, coefficients->rows);
    for (size_t o = 0; o < coefficients->rows; o++) {
        struct svm_problem problem = {(int)n, labels, rows};
        double *intercept = &stage->state[INTERCEPTS]->data[o];
        *intercept = cohort_regresses(training) ? regress(stage, problem, coefficients->data)
                                                : solve_one(stage, o, problem, weights, matrix_row(coefficients, o));
        if (g_strcmp0(json_get_text(stage->params, "score"), "distance") == 0)
            make_distance(rows, n, matrix_row(coefficients, o), intercept);
    }
    keep_support(stage, products->rows, coefficients);
    return true;
}

/* The table holds each support vector's squared length. */
static bool prepare(Stage *stage, GError **error)
{
    const Matrix *vectors = stage->state[VECTORS];
    double *squares = g_new(double, vectors->rows + 1);
    for (size_t v = 0; v < vectors->rows; v++)
        squares[v] = dot(matrix_row(vectors, v), matrix_row(vectors, v), vectors->cols);
    stage_keep(stage, squares, g_free);
    return learner_prepare(stage, error);
}

static void apply(const Stage *stage, Row *row)
{
    const Matrix *vectors = stage->state[VECTORS];
    const double *squares = stage->tables;
    Kernel kernel = kernel_of(stage, stage->state[GAMMA]->data[0]);
    double square = dot(row->in, row->in, vectors->cols);
    memcpy(row->out, stage->state[INTERCEPTS]->data, matrix_bytes(stage->state[INTERCEPTS]));
    for (size_t v = 0; v < vectors->rows; v++) {
        double likeness = kernel_value(kernel, dot(matrix_row(vectors, v), row->in, vectors->cols), squares[v], square);
        for (size_t o = 0; o < stage->out->width; o++)
            row->out[o] += matrix_row(stage->state[COEFFICIENTS], v)[o] * likeness;
    }
}

static json_t *describe(const Stage *stage)
{
    return json_pack("{so so}", "n_support_vectors", json_count(stage->state[VECTORS]->rows), "gamma",
                     json_figure(stage->state[GAMMA]->data[0]));
}

// clang-format off
#define SVM_ARRAYS \
    {{.name = "vectors", .shape = "vi", .holds_training_rows = true}, {.name = "coefficients", .shape = "vo"}, \
     {.name = "intercepts", .shape = "1o"}, {.name = "gamma", .shape = "11"}}
// clang-format on

const Method svm_learner = {
    .name = "svm",
    .summary = "A support vector machine. Scale the features first.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = SVM_ARRAYS,
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
    .describe = describe,
};

const Method svr_learner = {
    .name = "svr",
    .summary = "Support vector regression on a standardised target. Scale the features first.",
    .params = svr_params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .task = TASK_TARGET,
    .arrays = SVM_ARRAYS,
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
    .describe = describe,
};
