#include "models/numerics/tsne.h"

#include "models/base/parallel.h"
#include "models/numerics/linalg.h"
#include "models/numerics/neighbours.h"
#include "models/numerics/vector_maths.h"

enum { PLACING_NEIGHBOURS = 15, PLACING_STEPS = 100 };
static const double EXAGGERATION = 12;

/* Gaussian affinities that add up to one, with the width that gives the perplexity. */
VECTORISED static void calibrate(const double *distances, size_t n, double perplexity, double *affinities)
{
    double nearest = distances[0];
    for (size_t j = 1; j < n; j++)
        nearest = MIN(nearest, distances[j]);
    double precision = 1 / fmax(mean_of(distances, n) - nearest, 1e-300);
    double low = 0;
    double high = INFINITY;
    double total = 0;
    for (int attempt = 0; attempt < 100; attempt++) {
        double spread = total = 0;
#pragma omp simd reduction(+ : total, spread)
        for (size_t j = 0; j < n; j++) {
            affinities[j] = exp(-precision * (distances[j] - nearest));
            total += affinities[j];
            spread += affinities[j] * (distances[j] - nearest);
        }
        double excess = log(total / perplexity) + precision * spread / total;
        if (fabs(excess) < 1e-5 || precision > 1e300)
            break;
        *(excess > 0 ? &low : &high) = precision;
        precision = isinf(high) ? 2 * precision : (low + high) / 2;
    }
    for (size_t j = 0; j < n; j++)
        affinities[j] /= total;
}

static float *joint_affinities(const Matrix *rows, double perplexity)
{
    size_t n = rows->rows;
    float *joint = g_new0(float, n *n);
    g_autoptr(Matrix) work = matrix_new(2, n);
    double *distances = matrix_row(work, 0);
    for (size_t i = 0; i < n; i++) {
        squared_distances(rows, matrix_row(rows, i), distances);
        distances[i] = distances[n - 1];
        calibrate(distances, n - 1, perplexity, matrix_row(work, 1));
        for (size_t k = 0; k + 1 < n; k++) {
            size_t j = k == i ? n - 1 : k;
            double share = matrix_row(work, 1)[k] / (2 * (double)n);
            joint[j * n + i] = joint[i * n + j] += share > 1e-20 ? (float)share : 0;
        }
    }
    return joint;
}

static Matrix *first_map(const Matrix *rows, Random random)
{
    Matrix *map = principal_scores(rows, 2);
    double spread = fmax(sqrt(dot(map->data, map->data, map->cols) / (double)map->cols), 1e-300);
    for (size_t cell = 0; cell < 2 * map->cols; cell++)
        map->data[cell] = 1e-4 * map->data[cell] / spread + 1e-6 * random_normal(&random);
    return map;
}

/* Writes each point's attraction and then its repulsion, and returns the sum of all the kernel's values. */
VECTORISED static double sum_forces(const float *joint, const float *map, size_t n, double *forces)
{
    double total = 0;
    for (size_t i = 0; i < n; i++) {
        float pull_x = 0;
        float pull_y = 0;
        float push_x = 0;
        float push_y = 0;
        float sum = 0;
#pragma omp simd reduction(+ : pull_x, pull_y, push_x, push_y, sum)
        for (size_t j = 0; j < n; j++) {
            float x = map[i] - map[j];
            float y = map[n + i] - map[n + j];
            float kernel = 1 / (1 + x * x + y * y);
            pull_x += joint[i * n + j] * kernel * x;
            pull_y += joint[i * n + j] * kernel * y;
            push_x += kernel * kernel * x;
            push_y += kernel * kernel * y;
            sum += kernel;
        }
        forces[i] = pull_x;
        forces[n + i] = pull_y;
        forces[2 * n + i] = push_x;
        forces[3 * n + i] = push_y;
        total += sum - 1;
    }
    return total;
}

Matrix *tsne_fit(const Matrix *rows, double perplexity, size_t iterations, Random random)
{
    size_t n = rows->rows;
    Matrix *map = first_map(rows, random);
    if (n < 2)
        return map;
    g_autofree float *joint = joint_affinities(rows, fmin(perplexity, fmax((double)(n - 1) / 3, 1)));
    g_autofree float *narrow = g_new0(float, 2 * n);
    g_autoptr(Matrix) forces = matrix_new(4, n);
    g_autoptr(Matrix) gains = matrix_filled(2, n, 1);
    g_autoptr(Matrix) speeds = matrix_new(2, n);
    double rate = fmax((double)n / EXAGGERATION / 4, 50);
    for (size_t iteration = 0; iteration < iterations; iteration++) {
        bool early = 4 * iteration < iterations;
        for (size_t c = 0; c < 2 * n; c++)
            narrow[c] = (float)map->data[c];
        double total = fmax(sum_forces(joint, narrow, n, forces->data), 1e-12);
        for (size_t c = 0; c < 2 * n; c++) {
            double gradient = 4 * ((early ? EXAGGERATION : 1) * forces->data[c] - forces->data[2 * n + c] / total);
            gains->data[c] = gradient * speeds->data[c] < 0 ? gains->data[c] + 0.2 : MAX(0.8 * gains->data[c], 0.01);
            speeds->data[c] = (early ? 0.5 : 0.8) * speeds->data[c] - rate * gains->data[c] * gradient;
            map->data[c] += speeds->data[c];
        }
    }
    return map;
}

VECTORISED static void mean_repulsion(const Matrix *map, const double *place, double *push)
{
    double push_x = 0;
    double push_y = 0;
    double total = 0;
#pragma omp simd reduction(+ : push_x, push_y, total)
    for (size_t j = 0; j < map->cols; j++) {
        double x = place[0] - map->data[j];
        double y = place[1] - map->data[map->cols + j];
        double kernel = 1 / (1 + x * x + y * y);
        push_x += kernel * kernel * x;
        push_y += kernel * kernel * y;
        total += kernel;
    }
    push[0] = push_x / total;
    push[1] = push_y / total;
}

/* Each step goes to the minimum of the quadratic that bounds the attraction, under the present repulsion. */
void tsne_place(const Matrix *rows, const Matrix *map, const double *point, double *place)
{
    g_autofree double *distances = g_new(double, rows->rows);
    squared_distances(rows, point, distances);
    size_t nearest[PLACING_NEIGHBOURS] = {0};
    double near[PLACING_NEIGHBOURS] = {0};
    double affinities[PLACING_NEIGHBOURS] = {0};
    size_t k = lowest_of(distances, rows->rows, PLACING_NEIGHBOURS, nearest);
    for (size_t c = 0; c < 2; c++)
        place[c] = matrix_row(map, c)[nearest[0]];
    if (k == 0 || distances[nearest[0]] == 0)
        return;
    for (size_t i = 0; i < k; i++)
        near[i] = distances[nearest[i]];
    calibrate(near, k, fmax((double)k / 3, 1), affinities);
    double moved = INFINITY;
    for (int step = 0; step < PLACING_STEPS && moved > 1e-4; step++) {
        double force[2] = {0};
        double stiffness = 0;
        mean_repulsion(map, place, force);
        for (size_t i = 0; i < k; i++) {
            double x = matrix_row(map, 0)[nearest[i]] - place[0];
            double y = matrix_row(map, 1)[nearest[i]] - place[1];
            double spring = affinities[i] / (1 + x * x + y * y);
            force[0] += spring * x;
            force[1] += spring * y;
            stiffness += spring;
        }
        place[0] += force[0] / stiffness;
        place[1] += force[1] / stiffness;
        moved = hypot(force[0], force[1]) / stiffness;
    }
}
