#include "view/script.h"

#include "base/array.h"
#include "base/lists.h"
#include "base/text.h"
#include "scripts.h"

#include <ctype.h>
#include <math.h>

/*
 * gnuplot runs backquotes and expands macros even inside double quotes, but it does so before it
 * reads octal escapes. So all but letters and spaces are written as one.
 */
static void write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at >= 0x80 || isalpha(*at) || *at == ' ')
            fputc(*at, out);
        else
            fprintf(out, "\\%03o", iscntrl(*at) ? ' ' : *at);
    fputs("\"\n", out);
}

static void set_string(FILE *out, const char *name, const char *text)
{
    fprintf(out, "%s = ", name);
    write_string(out, text);
}

struct bounds {
    double x_min, x_max, y_min, y_max;
};

static bool is_drawable(const struct figure *figure, const struct row *row)
{
    return (row->size > 0 || figure->axis == AXIS_LINEAR) &&
           (figure->is_count || ms__row_typical(row) > 0);
}

/* The range follows the lines, so one wild sample cannot flatten them. Its band is just cut off. */
static void write_points(FILE *out, const struct figure *figure, const struct line *line,
                         struct bounds *bounds)
{
    size_t written = 0;
    for (const struct row *row = line->curve.rows; row < line->curve.rows + line->curve.count;
         row++) {
        double x = (double)row->size, y = ms__row_typical(row);
        if (!is_drawable(figure, row))
            continue;
        fprintf(out, "%.0f %.7g %.7g %.7g\n", x, y, row->stats.min > 0 ? row->stats.min : y,
                fmax(row->stats.max, y));
        *bounds = (struct bounds){fmin(bounds->x_min, x), fmax(bounds->x_max, x),
                                  fmin(bounds->y_min, y), fmax(bounds->y_max, y)};
        written++;
    }
    if (written == 0)
        fputs("1 NaN NaN NaN\n", out);
    fputs("\n\n", out);
}

static void write_lines(FILE *out, const struct figure *figure)
{
    struct bounds bounds = {INFINITY, 0, INFINITY, 0};
    size_t counts[2] = {0}; /* grey, then coloured */
    for (size_t is_coloured = 0; is_coloured <= 1; is_coloured++) {
        fprintf(out, "$%s << END\n", is_coloured ? "lines" : "others");
        for (const struct line *line = figure->lines; line < figure->lines + figure->line_count;
             line++)
            if ((line->colour > 0) == is_coloured) {
                write_points(out, figure, line, &bounds);
                counts[is_coloured]++;
            }
        fputs("END\n", out);
    }
    if (isinf(bounds.x_min))
        bounds = (struct bounds){1, 1, 1, 1};
    fprintf(out, "x_min = %.1f; x_max = %.1f; y_min = %.7e; y_max = %.7e\n", bounds.x_min,
            bounds.x_max, bounds.y_min, bounds.y_max);
    fprintf(out, "other_count = %zu; line_count = %zu\n", counts[0], counts[1]);
    fputs("array Title[line_count + 1]; array Colour[line_count + 1]; array Modelled[line_count + "
          "1]\n",
          out);

    size_t index = 0;
    bool others_are_modelled = false;
    for (const struct line *line = figure->lines; line < figure->lines + figure->line_count;
         line++) {
        char title[512];
        bool is_modelled = line->curve.rows->source == SOURCE_MODEL;
        others_are_modelled |= line->colour == 0 && is_modelled;
        if (line->colour == 0)
            continue;
        index++;
        ms__line_title(figure, line, title, sizeof title);
        fprintf(out, "Colour[%zu] = %d; Modelled[%zu] = %d; Title[%zu] = ", index, line->colour,
                index, is_modelled, index);
        write_string(out, title);
    }
    /* The figure's title says all there is to say of one measured line. */
    bool shows_key = figure->line_count > 1 || figure->scene->results->count > 1 ||
                     figure->rank >= FIRST_COUNT_RANK ||
                     figure->lines->curve.rows->source > SOURCE_OS;
    fprintf(out, "others_are_modelled = %d; shows_key = %d\n", others_are_modelled, shows_key);
}

static void write_marks(FILE *out, const struct figure *figure)
{
    const struct scene *scene = figure->scene;
    size_t count = 0;
    uint64_t line_bytes;
    fputs("array Mark[4]; array MarkTitle[4]\n", out);
    for (size_t level = 0; figure->axis == AXIS_MEMORY && level < COUNT_OF(scene->cache_bytes);
         level++)
        if (scene->cache_bytes[level] > 0) {
            count++;
            fprintf(out, "Mark[%zu] = %.1f; MarkTitle[%zu] = 'L%zu %s%s'\n", count,
                    scene->cache_bytes[level], count, level + 1,
                    ms__size_text(scene->cache_bytes[level]).text,
                    scene->caches_are_measured ? " (measured)" : "");
        }
    if (figure->axis == AXIS_LINE &&
        ms__size_parse(ms__run_fact(scene->results->runs, "line-bytes"), &line_bytes))
        fprintf(out, "Mark[%zu] = %.1f; MarkTitle[1] = 'line size'\n", ++count, (double)line_bytes);
    fprintf(out, "mark_count = %zu\n", count);
}

void ms__script_write(FILE *out, const struct figure *figure, const char *terminal, bool is_text)
{
    const struct results *results = figure->scene->results;
    char title[640];
    FORMAT(title, "%s", figure->title);
    if (results->count == 1)
        APPEND(title, " on %s", results->runs->name);
    fprintf(out, "set encoding utf8\nset terminal %s noenhanced\n", terminal);
    set_string(out, "figure_title", title);
    set_string(out, "x_label", figure->x_label);
    set_string(out, "y_label", figure->y_label);
    fprintf(out, "is_text = %d; x_is_log = %d; x_is_binary = %d; y_is_log = %d\n", is_text,
            figure->axis != AXIS_LINEAR, figure->axis < AXIS_COUNT, !figure->is_count);
    write_lines(out, figure);
    write_marks(out, figure);
    fputs(SCRIPT_STYLE, out);
    fputs(SCRIPT_AXES, out);
    fputs(SCRIPT_LINES, out);
}
