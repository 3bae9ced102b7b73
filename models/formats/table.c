#include "models/formats/table.h"

#include "models/base/limits.h"

#include <csv.h>
#include <math.h>

enum { SNIFFED_LINES = 24, MARKS_ENOUGH = 2000 };

static GBytes *decode(GBytes *bytes, const char *charset, GError **error)
{
    size_t size = 0;
    const char *raw = g_bytes_get_data(bytes, &size);
    g_autoptr(GBytes) text = g_bytes_ref(bytes);
    if (charset && size > 0) {
        char *converted = g_convert(raw, (gssize)size, "UTF-8", charset, NULL, &size, NULL);
        if (!converted)
            return fail_null(error, ERROR_INVALID, "it is not text in the `charset` %s, or that name is unknown",
                             charset);
        g_bytes_unref(text);
        text = g_bytes_new_take(converted, size);
        raw = converted;
    }
    const char *end = NULL;
    if (size > 0 && !g_utf8_validate_len(raw, size, &end))
        return fail_null(error, ERROR_INVALID,
                         "it is not UTF-8 text (byte %td); if it is text, name its encoding in the field `charset`, "
                         "such as windows-1252 or utf-16",
                         end - raw + 1);
    size_t mark = size >= 3 && memcmp(raw, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return size <= LIMIT_TEXT_BYTES ? g_bytes_new_from_bytes(text, mark, size - mark)
                                    : fail_null(error, ERROR_TOO_LARGE, "its text is too long");
}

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

typedef struct {
    char *text;
    size_t length;
    guint32 *cells;
    size_t n_cells, room;
    GArray *rows;
    TableRow row;
    bool row_has_text, after_return, skips_empty_cells, too_many;
} Builder;

static inline size_t padding_at(const char *at, size_t left)
{
    return *at == ' ' || *at == '\t' ? 1 : left >= 2 && at[0] == '\xC2' && at[1] == '\xA0' ? 2 : 0;
}

static void add_cell(void *field, size_t length, void *context)
{
    Builder *builder = context;
    const char *start = field;
    for (size_t pad = 0; length > 0 && (pad = padding_at(start, length)); length -= pad)
        start += pad;
    while (length > 0 && (padding_at(start + length - 1, 1) || (length >= 2 && padding_at(start + length - 2, 2) == 2)))
        length -= padding_at(start + length - 1, 1) ? 1 : 2;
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

static void settle_notation(Table *table, size_t n_cells, char separator, const char *named)
{
    table->notation = (Notation){named && g_str_equal(named, "comma") ? ',' : '.', named != NULL};
    MarkEvidence evidence = {0};
    for (size_t i = n_cells; !named && i-- > 0 && evidence.certain[0] + evidence.certain[1] < MARKS_ENOUGH;)
        mark_evidence_add(&evidence, table->text + table->cells[i]);
    char verdict = mark_evidence_verdict(&evidence);
    if (verdict)
        table->notation.decimal = verdict;
    else if (separator == ';' && !evidence.doubtful[0] && evidence.doubtful[1])
        table->notation.decimal = ','; /* semicolons are what a spreadsheet with decimal commas writes */
    else
        table->doubtful = separator == ';' ? evidence.doubtful[0] : evidence.doubtful[1];
}

static bool is_comment(const char *cell)
{
    return cell[0] == '#' && (cell[1] == ' ' || cell[1] == '#');
}

Table *table_read(GBytes *bytes, const json_t *options, GError **error)
{
    return table_read_separated(bytes, options, 0, error);
}

Table *table_read_separated(GBytes *bytes, const json_t *options, char separator, GError **error)
{
    g_autoptr(GBytes) decoded = decode(bytes, json_get_text(options, "charset"), error);
    if (!decoded)
        return NULL;
    size_t size = 0;
    const char *text = g_bytes_get_data(decoded, &size);
    if (size == 0)
        return fail_null(error, ERROR_INVALID, "it is empty");
    if (!separator)
        separator = sniff_separator(text, size);
    Builder builder = {.text = g_malloc(size + 2),
                       .rows = g_array_new(FALSE, FALSE, sizeof(TableRow)),
                       .row.line = 1,
                       .skips_empty_cells = separator == ' '};
    bool closed = tokenise(text, size, separator, &builder);
    g_autoptr(Table) table = g_new0(Table, 1);
    *table = (Table){.n_rows = builder.rows->len, .cells = builder.cells, .text = builder.text};
    table->rows = (void *)g_array_free(builder.rows, FALSE);
    if (builder.too_many)
        return fail_null(error, ERROR_TOO_LARGE, "it has more than %zu cells", LIMIT_CELLS);
    if (!closed)
        return fail_null(error, ERROR_INVALID, "a quote opens on line %u and never closes", builder.row.line);
    while (table->n_rows > 0 && is_comment(table_cell(table, table->n_rows - 1, 0)))
        table->n_rows--;
    if (table->n_rows == 0)
        return fail_null(error, ERROR_INVALID, "it is empty");
    settle_notation(table, builder.n_cells, separator, json_get_text(options, "decimal"));
    return g_steal_pointer(&table);
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_free(table->rows);
    g_free(table->cells);
    g_free(table->text);
    g_free(table);
}

size_t table_row_width(const Table *table, size_t row)
{
    size_t width = table->rows[row].cells;
    while (width > 0 && !*table_cell(table, row, width - 1))
        width--;
    return width;
}

size_t table_first_filled(const Table *table, size_t row)
{
    size_t column = 0;
    while (!*table_cell(table, row, column))
        column++;
    return column;
}

bool table_header_is_short(const Table *table, size_t header)
{
    if (header + 1 >= table->n_rows || !*table_cell(table, header, 0))
        return false;
    size_t width = table_row_width(table, header);
    return table->rows[header].cells + 1 == table->rows[header + 1].cells &&
           table_row_width(table, header + 1) > width &&
           (table_is_number(table, header + 1, width) || text_is_missing(table_cell(table, header + 1, width)));
}

GArray *table_used_columns(const Table *table, size_t first_row)
{
    size_t widest = 0;
    for (size_t row = first_row; row < table->n_rows; row++)
        widest = MAX(widest, table->rows[row].cells);
    g_autofree bool *used = g_new0(bool, widest + 1);
    size_t unused = widest;
    for (size_t row = first_row; row < table->n_rows && unused > 0; row++)
        for (size_t column = 0; column < table->rows[row].cells; column++)
            if (!used[column] && *table_cell(table, row, column)) {
                used[column] = true;
                unused--;
            }
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t column = 0; column < widest; column++)
        if (used[column])
            g_array_append_val(columns, column);
    return columns;
}

bool table_check_row(const Table *table, size_t row, size_t width, GError **error)
{
    size_t cells = table->rows[row].cells < width ? table->rows[row].cells : MAX(table_row_width(table, row), width);
    return cells == width ||
           fail(error, ERROR_INVALID, "the rows are ragged: line %u (\"%.40s\") has %zu cells, not %zu",
                table->rows[row].line, table_cell(table, row, 0), cells, width);
}

bool text_resembles_number(const char *text)
{
    if (number_parse(text, (Notation){'.', true}, &(double){0}) ||
        number_parse(text, (Notation){',', true}, &(double){0}))
        return true;
    size_t strays = 0;
    for (const char *at = text; *at; at++)
        strays += !g_ascii_isdigit(*at) && *at != '.' && *at != ',';
    return g_ascii_isdigit(*text) && strays <= 1 && !strchr(text, ':');
}

bool table_check_titles(const Table *table, size_t header, GError **error)
{
    size_t width = table_row_width(table, header);
    for (size_t row = 0; row < header; row++) {
        size_t numbers = 0;
        for (size_t column = 0; column < table->rows[row].cells; column++)
            numbers += table_is_number(table, row, column);
        if (numbers >= 2 && numbers + 4 >= width && table_row_width(table, row) + 2 >= width)
            return fail(error, ERROR_INVALID,
                        "line %u looks like data, but the header is on line %u; a file holds one table",
                        table->rows[row].line, table->rows[header].line);
    }
    return true;
}

bool table_is_number(const Table *table, size_t row, size_t column)
{
    double value = 0;
    return number_parse(table_cell(table, row, column), table->notation, &value);
}

bool table_number(const Table *table, size_t row, size_t column, double *value, GError **error)
{
    const char *cell = table_cell(table, row, column);
    if (number_parse(cell, table->notation, value))
        return true;
    bool marked = number_parse(cell, (Notation){'.', true}, value) || number_parse(cell, (Notation){',', true}, value);
    *value = NAN;
    return text_is_missing(cell) ||
           fail(error, ERROR_INVALID, "line %u, column %zu holds \"%.40s\", which is not a number%s",
                table->rows[row].line, column + 1, cell,
                marked ? " like the others; if it has a thousands separator, set the field `decimal` to point or comma"
                       : "");
}

bool table_check_notation(const Table *table, GError **error)
{
    return !table->doubtful ||
           fail(error, ERROR_INVALID,
                "\"%s\" may have a decimal mark or a thousands separator; set the field `decimal` to point or comma",
                table->doubtful);
}

Notation table_header_notation(const Table *table, size_t row)
{
    MarkEvidence evidence = {0};
    for (size_t column = 0; column < table->rows[row].cells; column++)
        mark_evidence_add(&evidence, table_cell(table, row, column));
    char verdict = mark_evidence_verdict(&evidence);
    return verdict && verdict != table->notation.decimal ? (Notation){verdict, false} : table->notation;
}

bool header_position(const char *cell, Notation notation, double *position)
{
    static const char *const units[] = {"", "nm", "cm-1", "cm^-1", "cm\u207B\u00B9", "1/cm", "/cm"};
    if (number_parse(cell, notation, position))
        return true;
    if (g_ascii_strncasecmp(cell, "ex", 2) == 0)
        cell += 2 + strspn(cell + 2, " _=.");
    cell += *cell == 'X' && g_ascii_isdigit(cell[1]) && g_ascii_isdigit(cell[2]) && g_ascii_isdigit(cell[3]);
    size_t length = strlen(cell);
    for (size_t u = 0; u < G_N_ELEMENTS(units); u++) {
        size_t rest = length - MIN(length, strlen(units[u]));
        g_autofree char *number = g_strchomp(g_strndup(cell, rest));
        if (g_ascii_strcasecmp(cell + rest, units[u]) == 0 && number_parse(number, notation, position))
            return true;
    }
    return false;
}
