#include "models/numerics/umap.h"

#include "models/numerics/linalg.h"
#include "models/numerics/neighbours.h"
#include "models/numerics/umap_layout.h"
#include "models/numerics/vector_maths.h"

/* Turns ascending distances into memberships: 1 for the nearest, falling so that they add up to `total`. The logarithm
 * of their sum is convex in the rate, so Newton's method climbs to it from zero. */
static void weigh_neighbours(double *values, size_t k, double total)
{
    double gaps[UMAP_MOST_NEIGHBOURS];
    for (size_t i = 0; i < k; i++)
        gaps[i] = values[i] - values[0];
    double rate = 0;
    double fastest = 1e3 / fmax(mean_of(values, k), 1e-300);
    for (int attempt = 0; attempt < 40; attempt++) {
        double sum = 0;
        double slope = 0;
#pragma omp simd reduction(+ : sum, slope)
        for (size_t i = 0; i < k; i++) {
            values[i] = exp(-rate * gaps[i]);
            sum += values[i];
            slope += values[i] * gaps[i];
        }
        if (sum < total * (1 + 1e-4) || rate == fastest)
            return;
        rate = fmin(rate + log(sum / total) * sum / slope, fastest);
    }
}

static double membership(const Neighbours *found, size_t of, size_t other)
{
    for (size_t i = 0; i < found->k; i++)
        if (found->indices[of * found->k + i] == other)
            return matrix_row(found->distances, of)[i];
    return -1;
}

/* The fuzzy union of the rows' memberships, with an edge each way. */
static GArray *build_graph(const Matrix *rows, size_t neighbours)
{
    g_autoptr(Neighbours) found = neighbours_find(rows, rows, neighbours);
    size_t k = found->k;
    for (size_t i = 0; i < rows->rows; i++) {
        weigh_neighbours(matrix_row(found->distances, i) + 1, k - 1, log2((double)k));
        matrix_row(found->distances, i)[0] = 1; /* itself, or a copy of it */
    }
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (guint32 head = 0; head < rows->rows; head++)
        for (size_t cell = head * k; cell < (head + 1) * k; cell++) {
            guint32 tail = (guint32)found->indices[cell];
            double forth = found->distances->data[cell];
            double back = membership(found, tail, head);
            float weight = (float)(back < 0 ? forth : forth + back - forth * back);
            if (head != tail)
                g_array_append_vals(edges, (Edge[]){{head, tail, weight}, {tail, head, weight}}, back < 0 ? 2 : 1);
        }
    return edges;
}

/* Turns a centred map onto another, by the orthogonal factor of their cross product. */
static Matrix *aligned(const Matrix *map, const Matrix *target)
{
    g_autoptr(Matrix) cross = transpose_product(map, target);
    g_autoptr(Matrix) turn = nearest_orthogonal(cross);
    return product(map, turn);
}

Matrix *umap_fit(const Matrix *rows, UmapOptions options, Random random)
{
    if (rows->rows < 2)
        return matrix_new(rows->rows, options.components);
    g_autoptr(GArray) edges = build_graph(rows, options.neighbours);
    g_autoptr(Matrix) start = principal_scores(rows, options.components);
    g_autoptr(GPtrArray) fits = umap_lay_out(edges, start, options.fits, options.min_dist, random);
    Matrix *mean = matrix_new(rows->rows, options.components);
    for (size_t f = 0; f < fits->len; f++) {
        matrix_free(centre_columns(fits->pdata[f]));
        g_autoptr(Matrix) turned = f ? aligned(fits->pdata[f], mean) : matrix_copy(fits->pdata[f]);
        add_scaled(mean->data, 1 / (double)fits->len, turned->data, mean->rows * mean->cols);
    }
    return mean;
}

void umap_place(const Matrix *rows, const Matrix *map, size_t neighbours, const Matrix *points, double *places,
                size_t stride)
{
    g_autoptr(Neighbours) found = neighbours_find(rows, points, neighbours);
    for (size_t i = 0; i < points->rows; i++) {
        double *weights = matrix_row(found->distances, i);
        size_t k = weights[0] == 0 ? 1 : found->k;
        weigh_neighbours(weights, k, fmax(log2((double)k), 1));
        double total = mean_of(weights, k) * (double)k;
        double *place = memset(places + i * stride, 0, map->cols * sizeof *place);
        for (size_t j = 0; j < k; j++)
            for (size_t c = 0; c < map->cols; c++)
                place[c] += weights[j] / total * matrix_row(map, found->indices[i * found->k + j])[c];
    }
}
