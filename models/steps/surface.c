#include "models/steps/surface.h"

#include <math.h>

Surface surface_over(const Cohort *cohort, size_t side)
{
    Surface surface = {side, {INFINITY, INFINITY}, {0, 0}};
    double high[2] = {-INFINITY, -INFINITY};
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        for (size_t r = 0; r < member->rows->rows; r++)
            for (size_t c = 0; c < 2; c++) {
                surface.low[c] = MIN(surface.low[c], matrix_row(member->rows, r)[c]);
                high[c] = MAX(high[c], matrix_row(member->rows, r)[c]);
            }
    for (size_t c = 0; c < 2; c++)
        surface.step[c] = fmax(high[c] - surface.low[c], 1e-9) / (double)side;
    return surface;
}

size_t surface_cell(const Surface *surface, const double *place)
{
    size_t cell = 0;
    for (size_t c = 2; c-- > 0;) {
        double steps = (place[c] - surface->low[c]) / surface->step[c];
        cell = cell * surface->side + (size_t)(steps > 0 ? MIN(steps, (double)surface->side - 1) : 0);
    }
    return cell;
}

json_t *surface_describe_axes(const Surface *surface)
{
    json_t *axes = json_pack("{s[] s[]}", "x", "y");
    for (size_t c = 0; c < 2; c++)
        for (size_t k = 0; k < surface->side; k++)
            json_array_append_new(json_object_get(axes, c ? "y" : "x"),
                                  json_figure(surface->low[c] + ((double)k + 0.5) * surface->step[c]));
    return axes;
}

json_t *surface_describe(const Surface *surface, const Cohort *cohort)
{
    g_autoptr(Matrix) frequency = matrix_new(surface->side, surface->side);
    g_autoptr(Matrix) intensity = matrix_new(surface->side, surface->side);
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        for (size_t r = 0; r < member->rows->rows; r++) {
            size_t cell = surface_cell(surface, matrix_row(member->rows, r));
            double share = 1 / (double)(cohort->n * member->rows->rows);
            frequency->data[cell] += share;
            intensity->data[cell] += share * matrix_row(member->rows, r)[2];
        }
    for (size_t cell = 0; cell < surface->side * surface->side; cell++)
        intensity->data[cell] /= frequency->data[cell];
    return json_pack("{so so}", "frequency", matrix_to_json(frequency), "intensity", matrix_to_json(intensity));
}
