#include "view/grid.h"

#include "base/array.h"
#include "table/write.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void ms__grid_cell(struct grid *grid, const char *format, ...)
{
    char **cells = ms__grow(grid->cells, grid->count, &grid->capacity, sizeof *cells);
    if (cells)
        grid->cells = cells;
    va_list arguments;
    va_start(arguments, format);
    if (cells && vasprintf(&cells[grid->count], format, arguments) >= 0)
        grid->count++;
    else
        grid->is_out_of_memory = true;
    va_end(arguments);
}

void ms__grid_cells(struct grid *grid, const char *parts)
{
    do {
        size_t length = strcspn(parts, "|");
        ms__grid_cell(grid, "%.*s", (int)length, parts);
        parts += length;
    } while (*parts++);
}

void ms__print_text(FILE *out, const char *text)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7f ? ' ' : *text, out);
}

/* In UTF-8 characters. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

bool ms__grid_discard(struct grid *grid)
{
    bool ok = !grid->is_out_of_memory;
    for (size_t i = 0; i < grid->count; i++)
        free(grid->cells[i]);
    free(grid->cells);
    *grid = (struct grid){.layout = grid->layout};
    return ok;
}

bool ms__grid_print(struct grid *grid, FILE *out)
{
    size_t columns = strlen(grid->layout);
    int widths[MAX_GRID_COLUMNS] = {0};
    for (size_t i = 0; i < grid->count; i++)
        widths[i % columns] = MAX(widths[i % columns], width_of(grid->cells[i]));

    int owed = 0; /* spaces are held back until text follows, so that no line ends in them */
    for (size_t i = 0; i < grid->count && !grid->is_out_of_memory; i++) {
        size_t column = i % columns;
        int padding = widths[column] - width_of(grid->cells[i]);
        bool is_right = grid->layout[column] == 'r';
        owed += is_right ? padding : 0;
        if (*grid->cells[i]) {
            fprintf(out, "%*s", owed, "");
            ms__print_text(out, grid->cells[i]);
            owed = 0;
        }
        owed += (is_right ? 0 : padding) + (widths[column] > 0 ? 2 : 0);
        if (column + 1 == columns) {
            fputc('\n', out);
            owed = 0;
        }
    }
    return ms__grid_discard(grid);
}

bool ms__grid_print_csv(struct grid *grid, FILE *out)
{
    size_t columns = strlen(grid->layout);
    for (size_t i = 0; i < grid->count && !grid->is_out_of_memory; i++) {
        ms__csv_text(out, grid->cells[i]);
        fputc((i + 1) % columns == 0 ? '\n' : ',', out);
    }
    return ms__grid_discard(grid);
}
