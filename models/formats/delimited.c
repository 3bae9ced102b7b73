#include "models/formats/delimited.h"

#include "models/base/limits.h"

#include <csv.h>

enum { SNIFFED_LINES = 24, LINES_OF_NUMBERS = 8 };

static const char separators[] = "\t;|,";
enum { N_SEPARATORS = sizeof separators - 1 };

/* Counts each separator outside quotes in the line that ends at `end`, and returns where it starts.
 * A blank line has nothing but separators and spaces. */
static const char *count_line(const char *text, const char *end, size_t *counts, bool *blank)
{
    bool quoted = false;
    *blank = true;
    for (; end > text && end[-1] != '\n' && end[-1] != '\r'; end--) {
        const char *separator = g_ascii_isalnum(end[-1]) ? NULL : memchr(separators, end[-1], N_SEPARATORS);
        quoted ^= end[-1] == '"';
        *blank &= separator || end[-1] == ' ';
        if (separator && !quoted)
            counts[separator - separators]++;
    }
    return end;
}

/* Titles stand at the top, so the last lines decide: the separator that the most of them hold equally often. Decimal
 * commas are regular too, so the comma has to be clearly better, and is the last choice among equals; unless it is too
 * frequent for one in each cell, as beside the bars of sp|P04156|PRIO_HUMAN. */
static char sniff_separator(const char *text, size_t size)
{
    size_t counts[SNIFFED_LINES][N_SEPARATORS] = {0};
    size_t lines = 0;
    for (const char *end = text + size; lines < SNIFFED_LINES; end--) {
        bool blank = true;
        memset(counts[lines], 0, sizeof counts[lines]);
        end = count_line(text, end, counts[lines], &blank);
        lines += !blank;
        if (end == text)
            break;
    }
    char best = ' ';
    size_t best_agreeing = lines / 4;
    size_t best_count = 0;
    for (size_t s = 0; s < N_SEPARATORS; s++)
        for (size_t a = 0; a < lines; a++) {
            size_t agreeing = 0;
            for (size_t b = 0; b < lines; b++)
                agreeing += counts[a][s] > 0 && counts[b][s] == counts[a][s];
            bool rivals = best != ' ' && separators[s] == ',';
            bool outnumbers = rivals && best != '\t' && best != ',' && counts[a][s] > best_count + 1;
            if (agreeing + outnumbers > best_agreeing + (rivals && !outnumbers ? lines / 8 : 0)) {
                best_count = counts[a][s];
                best = separators[s];
                best_agreeing = agreeing;
            }
        }
    return best;
}

/* Some instruments write a log under their numbers, which says nothing of the separator. */
static size_t size_without_log(const char *text, size_t size)
{
    size_t end = size;
    size_t run = 0;
    size_t gaps = 0;
    bool words = false;
    for (size_t i = size; i-- > size - MIN(size, MIB) && run < LINES_OF_NUMBERS;) {
        if (text[i] != '\n' && text[i] != '\r') {
            words |= text[i] > '9' && !strchr(";|eE", text[i]);
            gaps += i > 0 && g_ascii_isdigit(text[i - 1]) && text[i] != '.' && !g_ascii_isdigit(text[i]);
            continue;
        }
        run = words ? 0 : run + (gaps > 0);
        end = words ? i : end;
        words = false;
        gaps = 0;
    }
    return run == LINES_OF_NUMBERS ? end : size;
}

/* The Shimadzu RF-5301 writes 300.0 and 0.233 as "300,0,    0,233". */
static bool has_spaced_commas(const char *text, size_t size)
{
    enum { TAIL = 100 };
    g_autofree char *tail = g_strndup(text + size - MIN(size, TAIL), MIN(size, TAIL));
    return strstr(tail, ", ") && g_regex_match_simple("(\\s+\\d+,\\d+, +-?\\d+,\\d+){2}\\s*$", tail, G_REGEX_RAW, 0);
}

typedef struct {
    char *text;
    size_t length;
    guint32 *cells;
    size_t n_cells, room;
    GArray *rows;
    TableRow row;
    bool row_has_text, after_return, skips_empty_cells, drops_commas, too_many;
} Builder;

static void add_cell(void *field, size_t length, void *context)
{
    Builder *builder = context;
    const char *start = cell_trim(field, &length);
    length -= builder->drops_commas && length > 0 && start[length - 1] == ',';
    builder->too_many |= builder->n_cells == LIMIT_CELLS;
    if (builder->too_many || (length == 0 && builder->skips_empty_cells))
        return;
    if (builder->n_cells == builder->room)
        builder->cells = g_renew(guint32, builder->cells, builder->room = 2 * builder->room + 1024);
    builder->cells[builder->n_cells++] = (guint32)builder->length;
    if (length > 0)
        memcpy(builder->text + builder->length, start, length);
    builder->length += length;
    builder->text[builder->length++] = '\0';
    builder->row.cells++;
    builder->row_has_text |= length > 0;
}

static void end_row(int terminator, void *context)
{
    Builder *builder = context;
    bool second_half = terminator == '\n' && builder->after_return && builder->row.cells == 0;
    if (builder->row_has_text)
        g_array_append_val(builder->rows, builder->row);
    else
        builder->n_cells = builder->row.first;
    builder->row = (TableRow){(guint32)builder->n_cells, 0, builder->row.line + !second_half};
    builder->row_has_text = false;
    builder->after_return = terminator == '\r';
}

static bool tokenise(const char *text, size_t size, char separator, Builder *builder)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1U << 16U);
    csv_parse(&parser, text, size, add_cell, end_row, builder);
    /* Stray quotes in a title are harmless, but one that never closes has swallowed the rest of the file. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool closed = csv_fini(&parser, add_cell, end_row, builder) == 0;
    csv_free(&parser);
    return closed;
}

Table *delimited_read(GBytes *bytes, const char *charset, char *separator, GError **error)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autofree char *converted =
        charset && size > 0 ? g_convert(text, (gssize)size, "UTF-8", charset, NULL, &size, NULL) : NULL;
    if (charset && !converted && g_bytes_get_size(bytes) > 0)
        return fail_null(error, ERROR_INVALID, "it is not text in the `charset` %s, or that name is unknown", charset);
    if (size == 0 || size > LIMIT_TEXT_BYTES)
        return size ? fail_null(error, ERROR_TOO_LARGE, "its text is too long")
                    : fail_null(error, ERROR_INVALID, "it is empty");
    text = converted ? converted : text;
    g_autoptr(Table) table = g_new0(Table, 1);
    const char *stray = NULL;
    table->stray_byte = g_utf8_validate_len(text, size, &stray) ? 0 : (size_t)(stray - text) + 1;
    if (table->stray_byte && memchr(text, 0, size) && !table_check_text(table, error))
        return NULL;
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    text += mark;
    size -= mark + (size > mark && text[size - mark - 1] == '\x1A'); /* DOS ended its files with that */
    bool spaced_commas = !*separator && has_spaced_commas(text, size);
    if (!*separator)
        *separator = (char)(spaced_commas ? ' ' : sniff_separator(text, size_without_log(text, size)));
    Builder builder = {.text = g_malloc(size + 2),
                       .rows = g_array_new(FALSE, FALSE, sizeof(TableRow)),
                       .row.line = 1,
                       .skips_empty_cells = *separator == ' ',
                       .drops_commas = spaced_commas};
    bool closed = tokenise(text, size, *separator, &builder);
    *table = (Table){.n_rows = builder.rows->len,
                     .cells = builder.cells,
                     .text = builder.text,
                     .text_size = builder.length,
                     .stray_byte = table->stray_byte};
    table->rows = (void *)g_array_free(builder.rows, FALSE);
    if (builder.too_many)
        return fail_null(error, ERROR_TOO_LARGE, "it has more than %zu cells", LIMIT_CELLS);
    if (!closed)
        return fail_null(error, ERROR_INVALID, "a quote opens on line %u and never closes", builder.row.line);
    return g_steal_pointer(&table);
}
