#include "models/service/synthetic.h"

size_t synthetic_count(Synthesis synthesis)
{
    return (synthesis.controls + synthesis.cases) * synthesis.replicates;
}

const char *synthetic_header(Synthesis synthesis)
{
    return synthesis.labelled ? "sample,subject,label,age,sex,edss" : "sample,subject";
}

Draw synthetic_describe(Synthesis synthesis, size_t sample, GString *table)
{
    size_t subject = sample / synthesis.replicates;
    size_t replicate = sample % synthesis.replicates;
    bool is_case = subject >= synthesis.controls;
    Random person = random_stream(random_seeded(synthesis.seed), "subject", subject);
    g_string_append_printf(table, "%s%03zu-%zu,%s%03zu", synthesis.prefix, subject + 1, replicate + 1, synthesis.prefix,
                           subject + 1);
    Random life = random_stream(person, "covariates", 0);
    size_t age = 22 + random_below(&life, 48);
    if (synthesis.labelled)
        g_string_append_printf(table, ",%s,%zu,%c,", is_case ? "case" : "control", age,
                               random_below(&life, 3) ? 'F' : 'M');
    if (synthesis.labelled && is_case)
        g_string_append_printf(table, "%g", 0.5 + 0.5 * (double)random_below(&life, 12));
    return (Draw){is_case ? synthesis.effect : 0, person, random_stream(person, "run", replicate)};
}

GPtrArray *synthetic_file(const char *name, GString *text)
{
    GPtrArray *files = files_new();
    files_add(files, "data", name, g_string_free_to_bytes(text));
    return files;
}

GPtrArray *synthetic_upload(const char *modality, Synthesis synthesis)
{
    static const struct {
        const char *modality;
        GPtrArray *(*synthesise)(Synthesis synthesis);
    } generators[] = {{"spectrum", synthetic_spectra},
                      {"eem", synthetic_eems},
                      {"panel", synthetic_panels},
                      {"expression", synthetic_expression},
                      {"image", synthetic_images}};
    for (size_t g = 0; g < G_N_ELEMENTS(generators); g++)
        if (g_str_equal(generators[g].modality, modality))
            return generators[g].synthesise(synthesis);
    return NULL;
}
