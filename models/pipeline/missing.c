#include "models/pipeline/missing.h"

#include "models/numerics/resample.h"

#include <math.h>

enum { NEVER_SEEN = 2, MOST_NAMED = 5 };

void missing_note_training(Model *model, const Cohort *training)
{
    g_autoptr(Matrix) shares = cohort_missing_shares(training);
    g_autoptr(Matrix) marks = matrix_new(1, model_needs(model)->width);
    g_autoptr(Resampler) resampler = resampler_new(training->layout, model_needs(model), NULL, NULL);
    resample_row(resampler, shares->data, marks->data);
    bool any = false;
    for (size_t j = 0; j < marks->cols; j++) {
        marks->data[j] = marks->data[j] > 1 - 1e-9 ? NEVER_SEEN : marks->data[j] > 0.5;
        any |= marks->data[j] != 0;
    }
    model->arrays[USUALLY_MISSING] = any ? g_steal_pointer(&marks) : NULL;
}

static bool check_among(const Model *model, const Matrix *rows, const bool *among, const char *noun, json_t *flags)
{
    double excused = g_strcmp0(model_modality(model), "panel") == 0 ? NEVER_SEEN : 1;
    size_t expected = 0;
    size_t missing = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t j = 0; j < rows->cols; j++) {
        if ((among && !among[j]) ||
            (model->arrays[USUALLY_MISSING] && model->arrays[USUALLY_MISSING]->data[j] >= excused))
            continue;
        size_t r = 0;
        while (r < rows->rows && isnan(matrix_row(rows, r)[j]))
            r++;
        expected++;
        if (r < rows->rows || missing++ > MOST_NAMED)
            continue;
        g_autofree char *name = layout_column_name(model_needs(model), j);
        g_string_append_printf(names, "%s%s", missing > 1 ? ", " : "", missing > MOST_NAMED ? "..." : name);
    }
    bool usable = (double)missing <= MOST_MISSING * (double)expected;
    if (missing > 0)
        json_append_flag(flags, usable ? FLAG_MISSING : FLAG_TOO_MUCH_MISSING,
                         "%zu of the model's %zu %s are missing (%s); %s", missing, expected, noun, names->str,
                         usable ? "they were estimated" : "it can do without a fifth at most");
    return usable;
}

bool missing_check(const Model *model, Matrix *rows, json_t *flags)
{
    /* Nothing was learnt about a cell that no training sample had, so its value must not count. */
    for (size_t cell = 0; model->arrays[USUALLY_MISSING] && cell < rows->rows * rows->cols; cell++)
        rows->data[cell] =
            model->arrays[USUALLY_MISSING]->data[cell % rows->cols] == NEVER_SEEN ? NAN : rows->data[cell];
    return check_among(model, rows, model->used, "values", flags) &&
           (!model->decisive || check_among(model, rows, model->decisive, "selected features", flags));
}
