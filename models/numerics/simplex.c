#include "models/numerics/simplex.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { N = SIMPLEX_PARAMETERS, MOST_EVALUATIONS = 500 };

typedef struct {
    double at[N];
    double value;
} Vertex;

typedef struct {
    Objective *objective;
    const void *context;
    int evaluations;
    Vertex vertices[N + 1];
    int best, worst;
} Simplex;

/* The point that lies `share` of the way from one to another. */
static Vertex probe(Simplex *simplex, const double *from, const double *to, double share)
{
    Vertex vertex;
    for (int i = 0; i < N; i++)
        vertex.at[i] = (1 - share) * from[i] + share * to[i];
    vertex.value = simplex->objective(vertex.at, simplex->context);
    vertex.value = isfinite(vertex.value) ? vertex.value : 1e35;
    simplex->evaluations++;
    return vertex;
}

static void rank_vertices(Simplex *simplex)
{
    simplex->worst = simplex->best;
    for (int v = 0; v <= N; v++) {
        simplex->best = simplex->vertices[v].value < simplex->vertices[simplex->best].value ? v : simplex->best;
        simplex->worst = simplex->vertices[v].value > simplex->vertices[simplex->worst].value ? v : simplex->worst;
    }
}

static void move_worst(Simplex *simplex)
{
    Vertex *worst = &simplex->vertices[simplex->worst];
    const Vertex *best = &simplex->vertices[simplex->best];
    double centre[N] = {0};
    for (int v = 0; v <= N; v++)
        for (int i = 0; i < N && v != simplex->worst; i++)
            centre[i] += simplex->vertices[v].at[i] / N;
    Vertex reflected = probe(simplex, centre, worst->at, -1);
    if (reflected.value < best->value) {
        Vertex extended = probe(simplex, centre, reflected.at, 2);
        *worst = extended.value < reflected.value ? extended : reflected;
        return;
    }
    bool improved = reflected.value < worst->value;
    *worst = improved ? reflected : *worst;
    Vertex contracted = probe(simplex, centre, worst->at, 0.5);
    if (contracted.value < worst->value)
        *worst = contracted;
    else if (!improved)
        for (int v = 0; v <= N; v++)
            if (v != simplex->best)
                simplex->vertices[v] = probe(simplex, best->at, simplex->vertices[v].at, 0.5);
}

void simplex_minimise(Objective *objective, const void *context, double *parameters)
{
    Simplex simplex = {.objective = objective, .context = context};
    double step = 0;
    for (int i = 0; i < N; i++)
        step = fmax(step, 0.1 * fabs(parameters[i]));
    for (int v = 0; v <= N; v++) {
        double corner[N];
        for (int i = 0; i < N; i++)
            corner[i] = parameters[i] + (i + 1 != v ? 0 : step > 0 ? step : 0.1);
        simplex.vertices[v] = probe(&simplex, corner, corner, 0);
    }
    double tolerance = 1.490116e-8 * (fabs(simplex.vertices[0].value) + 1.490116e-8);
    while (simplex.evaluations <= MOST_EVALUATIONS) {
        rank_vertices(&simplex);
        if (simplex.vertices[simplex.worst].value <= simplex.vertices[simplex.best].value + tolerance)
            break;
        move_worst(&simplex);
    }
    memcpy(parameters, simplex.vertices[simplex.best].at, sizeof simplex.vertices[0].at);
}
