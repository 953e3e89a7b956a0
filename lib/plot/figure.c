#include "plot/figure.h"

#include "base/array.h"

struct figure *ms__figure_append(struct figures *figures)
{
    struct figure *items =
        ms__grow(figures->items, figures->count, &figures->capacity, sizeof *items);
    if (!items)
        return NULL;
    figures->items = items;
    items[figures->count] = (struct figure){0};
    return &items[figures->count++];
}

bool ms__figure_add_line(struct figure *figure, struct line line)
{
    struct line *lines =
        ms__grow(figure->lines, figure->line_count, &figure->line_capacity, sizeof *lines);
    if (!lines)
        return false;
    figure->lines = lines;
    lines[figure->line_count++] = line;
    return true;
}
