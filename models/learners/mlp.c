/* A multilayer perceptron: rectified hidden layers and a softmax, trained by Adam (Kingma and Ba 2015) from Glorot's
 * uniform start. The score is the difference of the output logits. */
#include "models/base/parallel.h"
#include "models/learners/learner.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum { WEIGHTS };

enum { MOST_LAYERS = 12, WIDEST_LAYER = 2000, MOST_WEIGHTS = 20000000, BATCH = 200, PATIENCE = 10 };

static const Param params[] = {
    {"layers", PARAM_NUMBERS, "The units in each hidden layer.", .fallback = "[100]"},
    {"penalty", PARAM_NUMBER, "The strength of the L2 penalty.", "0.0001", .low = 0, .high = 1000},
    {"learning_rate", PARAM_NUMBER, "Adam's step size.", "0.001", .low = 1e-6, .high = 1},
    {"epochs", PARAM_INTEGER, "The most passes. It stops after ten that lower the loss by under 0.0001.", "200",
     .low = 1, .high = 10000},
    CLASS_WEIGHTS_PARAM,
    {0},
};

/* Each layer is a row for each of its units, with the bias last. They lie end to end in the state. */
typedef struct {
    size_t n_layers;
    size_t sizes[MOST_LAYERS + 2], starts[MOST_LAYERS + 2];
} Network;

static Network network_of(const Stage *stage)
{
    const json_t *hidden = json_object_get(stage->params, "layers");
    Network network = {.n_layers = MIN(json_array_size(hidden), MOST_LAYERS) + 1, .sizes = {stage->in->width}};
    for (size_t l = 0; l < network.n_layers; l++) {
        double units =
            l + 1 < network.n_layers ? json_number_value(json_array_get(hidden, l)) : (double)stage->n_classes;
        network.sizes[l + 1] = (size_t)CLAMP(units, 1, WIDEST_LAYER);
        network.starts[l + 1] = network.starts[l] + network.sizes[l + 1] * (network.sizes[l] + 1);
    }
    return network;
}

static bool check(const Stage *stage, size_t rows UNUSED, GError **error)
{
    const json_t *hidden = json_object_get(stage->params, "layers");
    Network network = network_of(stage);
    bool sound = json_array_size(hidden) <= MOST_LAYERS && network.starts[network.n_layers] <= MOST_WEIGHTS;
    for (size_t l = 0; sound && l < json_array_size(hidden); l++)
        sound = json_number_value(json_array_get(hidden, l)) == (double)network.sizes[l + 1];
    return sound ||
           fail(error, ERROR_INVALID, "`layers` lists up to %d whole numbers from 1 to %d, for at most %d weights",
                MOST_LAYERS, WIDEST_LAYER, MOST_WEIGHTS);
}

/* A layer's input gets a last column of ones, for the bias. */
static Matrix *with_ones(const Matrix *values, bool rectify)
{
    Matrix *padded = matrix_filled(values->rows, values->cols + 1, 1);
    for (size_t i = 0; i < values->rows; i++)
        for (size_t j = 0; j < values->cols; j++)
            matrix_row(padded, i)[j] = rectify && matrix_row(values, i)[j] < 0 ? 0 : matrix_row(values, i)[j];
    return padded;
}

static Matrix *layer_of(const Network *network, const double *weights, size_t layer)
{
    return matrix_from(weights + network->starts[layer], network->sizes[layer + 1], network->sizes[layer] + 1);
}

/* Returns the logits. `inputs` gets what went into each layer. */
static Matrix *forward(const Network *network, const double *weights, const Matrix *rows, GPtrArray *inputs)
{
    Matrix *out = NULL;
    for (size_t l = 0; l < network->n_layers; l++) {
        g_autoptr(Matrix) earlier = out;
        g_autoptr(Matrix) layer = layer_of(network, weights, l);
        g_ptr_array_add(inputs, with_ones(l ? earlier : rows, l > 0));
        out = product_by_transpose(inputs->pdata[l], layer);
    }
    return out;
}

typedef struct {
    Matrix *rows;
    double *labels, *weights;
} Examples;

/* Writes the gradient of the mean loss, without the penalty, and returns the sum of the losses. */
static double backward(const Network *network, const double *weights, Examples batch, double *gradient)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)matrix_free);
    g_autoptr(Matrix) blame = forward(network, weights, batch.rows, inputs);
    double loss = 0;
    for (size_t i = 0; i < blame->rows; i++) {
        double *logits = matrix_row(blame, i);
        double total = log_sum_exp(logits, blame->cols, blame->cols);
        loss += batch.weights[i] * (total - logits[(size_t)batch.labels[i]]);
        for (size_t c = 0; c < blame->cols; c++)
            logits[c] =
                batch.weights[i] * (exp(logits[c] - total) - (c == (size_t)batch.labels[i])) / (double)blame->rows;
    }
    for (size_t l = network->n_layers; l-- > 0;) {
        const Matrix *input = inputs->pdata[l];
        g_autoptr(Matrix) part = transpose_product(blame, input);
        memcpy(gradient + network->starts[l], part->data, matrix_bytes(part));
        if (l == 0)
            break;
        g_autoptr(Matrix) layer = layer_of(network, weights, l);
        g_autoptr(Matrix) passed = product(blame, layer);
        matrix_free(blame);
        blame = matrix_new(input->rows, input->cols - 1);
        for (size_t i = 0; i < blame->rows; i++)
            for (size_t j = 0; j < blame->cols; j++)
                matrix_row(blame, i)[j] = matrix_row(input, i)[j] > 0 ? matrix_row(passed, i)[j] : 0;
    }
    return loss;
}

enum { GRADIENT, MOMENTUM, ENERGY, N_MOMENTS };

VECTORISED static void adam_step(double *restrict weights, const Matrix *moments, double decay, double rate,
                                 double step)
{
    const double *restrict gradient = matrix_row(moments, GRADIENT);
    double *restrict momentum = matrix_row(moments, MOMENTUM);
    double *restrict energy = matrix_row(moments, ENERGY);
    rate *= sqrt(1 - pow(0.999, step)) / (1 - pow(0.9, step));
    for (size_t w = 0; w < moments->cols; w++) {
        double slope = gradient[w] + decay * weights[w];
        momentum[w] = 0.9 * momentum[w] + 0.1 * slope;
        energy[w] = 0.999 * energy[w] + 0.001 * slope * slope;
        weights[w] -= rate * momentum[w] / (sqrt(energy[w]) + 1e-8);
    }
}

/* Returns the mean loss. */
static double run_epoch(Stage *stage, Examples all, const Matrix *moments, double *steps)
{
    Network network = network_of(stage);
    size_t n = all.rows->rows;
    g_autofree size_t *order = random_order(&stage->random, n);
    double labels[BATCH] = {0};
    double weights[BATCH] = {0};
    double loss = 0;
    for (size_t first = 0; first < n; first += BATCH) {
        g_autoptr(Matrix) rows = matrix_new(MIN(BATCH, n - first), all.rows->cols);
        for (size_t i = 0; i < rows->rows; i++) {
            memcpy(matrix_row(rows, i), matrix_row(all.rows, order[first + i]), rows->cols * sizeof(double));
            labels[i] = all.labels[order[first + i]];
            weights[i] = all.weights[order[first + i]];
        }
        loss += backward(&network, stage->state[WEIGHTS]->data, (Examples){rows, labels, weights},
                         matrix_row(moments, GRADIENT));
        adam_step(stage->state[WEIGHTS]->data, moments, json_get_number(stage->params, "penalty") / (double)rows->rows,
                  json_get_number(stage->params, "learning_rate"), ++*steps);
    }
    return loss / (double)n;
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autofree double *weights = learner_row_weights(stage, training, error);
    if (!weights)
        return false;
    Network network = network_of(stage);
    Matrix *state = stage->state[WEIGHTS] = matrix_new(1, network.starts[network.n_layers]);
    for (size_t l = 0; l < network.n_layers; l++)
        for (size_t w = network.starts[l]; w < network.starts[l + 1]; w++)
            state->data[w] =
                (2 * random_uniform(&stage->random) - 1) * sqrt(6 / (double)(network.sizes[l] + network.sizes[l + 1]));
    g_autoptr(Matrix) rows = cohort_stack(training);
    g_autofree double *labels = cohort_row_labels(training);
    g_autoptr(Matrix) moments = matrix_new(N_MOMENTS, state->cols);
    double best = INFINITY;
    double steps = 0;
    for (size_t epoch = 0, stalled = 0; epoch < json_get_count(stage->params, "epochs") && stalled <= PATIENCE;
         epoch++) {
        double loss = run_epoch(stage, (Examples){rows, labels, weights}, moments, &steps);
        stalled = loss < best - 1e-4 ? 0 : stalled + 1;
        best = fmin(best, loss);
    }
    return true;
}

static bool prepare(Stage *stage, GError **error)
{
    Network network = network_of(stage);
    return stage->state[WEIGHTS]->cols == network.starts[network.n_layers]
               ? learner_prepare(stage, error)
               : fail(error, ERROR_INVALID, "its weights do not fit its layers");
}

static void apply(const Stage *stage, Row *row)
{
    Network network = network_of(stage);
    g_autoptr(Matrix) input = matrix_from(row->in, 1, stage->in->width);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)matrix_free);
    g_autoptr(Matrix) logits = forward(&network, stage->state[WEIGHTS]->data, input, inputs);
    learner_emit(stage, logits->data, row->out);
}

const Method mlp_learner = {
    .name = "mlp",
    .summary = "A multilayer perceptron. Scale the features first.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_LABELS,
    .arrays = {{.name = "weights", .shape = "1w"}},
    .check = check,
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
};
