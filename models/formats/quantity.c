#include "models/formats/quantity.h"

#include <math.h>

/* Noise takes a transmittance a little over its full scale, but never this far. */
static const double MOST_TRANSMITTANCE = 2;
/* Where no light came through, instruments report this absorbance too. */
static const double MOST_ABSORBANCE = 6;

static const struct {
    const char *start; /* of the header's letters and percent signs; a final $ is its end */
    Quantity quantity;
} spellings[] = {
    {"%t$", QUANTITY_TRANSMITTANCE},
    {"t%$", QUANTITY_TRANSMITTANCE},
    {"transmittance", QUANTITY_TRANSMITTANCE},
    {"transmission", QUANTITY_TRANSMITTANCE},
    {"%transmi", QUANTITY_TRANSMITTANCE},
    {"percenttransmi", QUANTITY_TRANSMITTANCE},
    {"absorbance", QUANTITY_ABSORBANCE},
    {"abs$", QUANTITY_ABSORBANCE},
    {"%r$", QUANTITY_REFLECTANCE},
    {"r%$", QUANTITY_REFLECTANCE},
    {"reflectance", QUANTITY_REFLECTANCE},
    {"%reflect", QUANTITY_REFLECTANCE},
};

Quantity quantity_of_header(const char *header)
{
    char letters[24] = {0};
    size_t length = 0;
    for (; *header && length + 2 < sizeof letters; header++)
        if (g_ascii_isalnum(*header) || *header == '%')
            letters[length++] = g_ascii_tolower(*header);
    letters[length] = '$';
    for (size_t s = 0; s < G_N_ELEMENTS(spellings); s++)
        if (g_str_has_prefix(letters, spellings[s].start))
            return spellings[s].quantity;
    return QUANTITY_UNSTATED;
}

Quantity quantity_of_unit(const char *unit)
{
    return !unit                                ? QUANTITY_UNSTATED
           : g_ascii_strcasecmp(unit, "A") == 0 ? QUANTITY_ABSORBANCE
           : g_ascii_strcasecmp(unit, "T") == 0 ? QUANTITY_TRANSMITTANCE
                                                : quantity_of_header(unit);
}

/* Files write percentages and fractions under the same name, so the highest value tells them apart. */
static bool convert(Sample *sample, size_t *opaque, GError **error)
{
    double *values = sample->values->data;
    double highest = 0;
    for (size_t j = 0; j < sample->layout->width; j++)
        highest = fmax(highest, values[j]);
    if (highest <= 0 || highest > 100 * MOST_TRANSMITTANCE)
        return fail(error, ERROR_INVALID,
                    "the file of sample %s says transmittance, but its highest value is %g; to use the values as they "
                    "are, set the "
                    "field `unit` to transmittance",
                    sample_name(sample), highest);
    double full = highest > MOST_TRANSMITTANCE ? 100 : 1;
    for (size_t j = 0; j < sample->layout->width; j++) {
        *opaque += values[j] <= 0;
        values[j] = values[j] > 0 ? fmin(-log10(values[j] / full), MOST_ABSORBANCE) : MOST_ABSORBANCE;
    }
    sample->quantity = QUANTITY_CONVERTED;
    return true;
}

bool batch_settle_quantities(Batch *batch, GError **error)
{
    if (quantity_of_unit(json_get_text(batch->declared, "unit")) == QUANTITY_TRANSMITTANCE)
        return true;
    size_t converted = 0;
    size_t opaque = 0;
    for (size_t i = 0; i < batch->samples->len + batch->sides->len; i++) {
        Sample *sample =
            i < batch->samples->len ? batch->samples->pdata[i] : batch->sides->pdata[i - batch->samples->len];
        converted += sample->quantity == QUANTITY_TRANSMITTANCE;
        if (sample->quantity == QUANTITY_TRANSMITTANCE && !convert(sample, &opaque, error))
            return false;
    }
    if (converted > 0)
        json_append_text(batch->warnings, "%zu spectra were turned from transmittance into absorbance", converted);
    if (opaque > 0)
        json_append_text(batch->warnings,
                         "%zu of their points had no transmittance above 0, and became an absorbance of %g", opaque,
                         MOST_ABSORBANCE);
    return true;
}

static Quantity present_quantity(const Sample *sample)
{
    return sample->quantity == QUANTITY_CONVERTED ? QUANTITY_ABSORBANCE : sample->quantity;
}

bool samples_check_quantities(const GPtrArray *samples, GError **error)
{
    const Sample *first = NULL;
    for (size_t i = 0; i < samples->len; i++) {
        const Sample *sample = samples->pdata[i];
        first = first || sample->quantity == QUANTITY_UNSTATED ? first : sample;
        if (first && sample->quantity != QUANTITY_UNSTATED && present_quantity(sample) != present_quantity(first))
            return fail(error, ERROR_INVALID,
                        "by their files, sample %s is %s and sample %s is %s; a dataset holds one of them",
                        sample_name(first), quantity_names[first->quantity], sample_name(sample),
                        quantity_names[sample->quantity]);
    }
    return true;
}
