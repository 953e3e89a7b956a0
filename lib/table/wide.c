#include "table/wide.h"

#include "base/text.h"
#include "table/write.h"

#include <math.h>
#include <stdlib.h>

size_t ms__point_length(const struct run *run, size_t first)
{
    const struct row *point = &run->rows[first];
    size_t length = 1;
    while (first + length < run->count && point[length].kernel == point->kernel &&
           point[length].size == point->size && point[length].threads == point->threads)
        length++;
    return length;
}

struct heading ms__row_heading(const struct row *row)
{
    struct heading heading;
    FORMAT(heading.text, "%s", row->metric);
    if (row->source == SOURCE_MODEL || row->source == SOURCE_STEP)
        APPEND(heading.text, " (%s)", ms__source_names[row->source]);
    return heading;
}

static bool same_column(const struct row *a, const struct row *b)
{
    return a->metric == b->metric && a->source == b->source;
}

void ms__columns_add(const struct row **columns, size_t *count, const struct row *row)
{
    for (size_t column = 0; column < *count; column++)
        if (same_column(columns[column], row))
            return;
    columns[(*count)++] = row;
}

const struct row *ms__point_find(const struct row *point, size_t length, const struct row *column)
{
    for (size_t i = 0; i < length; i++)
        if (same_column(&point[i], column))
            return &point[i];
    return NULL;
}

static void write_wide_point(FILE *out, const struct run *run, const struct row *point,
                             size_t length, const struct row *const *columns, size_t column_count)
{
    ms__write_point(out, run, point);
    ms__csv_next_text(out, point->per);
    ms__csv_next_number(out, point->ops);
    for (size_t column = 0; column < column_count; column++) {
        const struct row *row = ms__point_find(point, length, columns[column]);
        ms__csv_next_number(out, row ? row->stats.mean : NAN);
    }
    ms__csv_next_text(out, ms__status_names[point->status]);
    fputc('\n', out);
}

bool ms__write_wide(FILE *out, const struct run *run)
{
    const struct row **columns = calloc(run->count + 1, sizeof(const struct row *));
    if (!columns)
        return false;
    size_t column_count = 0;
    fputs("run,machine,kernel,size,bytes,threads,pages,per,ops", out);
    for (size_t i = 0; i < run->count; i++)
        if (run->rows[i].source != SOURCE_FACT)
            ms__columns_add(columns, &column_count, &run->rows[i]);
    for (size_t column = 0; column < column_count; column++)
        ms__csv_next_text(out, ms__row_heading(columns[column]).text);
    fputs(",status\n", out);
    for (size_t first = 0, length; first < run->count; first += length) {
        length = ms__point_length(run, first);
        if (run->rows[first].source != SOURCE_FACT)
            write_wide_point(out, run, &run->rows[first], length, columns, column_count);
    }
    free(columns);
    return true;
}
