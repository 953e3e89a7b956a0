#include "plot/legend.h"

#include "base/array.h"

#include <string.h>
#include <strings.h>

enum { KEY_BYTES = 40 };

/* A long name would squeeze the plot, so it loses its middle, at whole UTF-8 characters. */
static void add_part(char *title, size_t capacity, const char *name)
{
    size_t length = strlen(name), head = KEY_BYTES / 2, tail = length - KEY_BYTES / 2;
    ms__append(title, capacity, "%s", *title ? ", " : "");
    if (length <= KEY_BYTES) {
        ms__append(title, capacity, "%s", name);
        return;
    }
    while ((name[head] & 0xc0) == 0x80)
        head--;
    while ((name[tail] & 0xc0) == 0x80)
        tail++;
    ms__append(title, capacity, "%.*s…%s", (int)head, name, name + tail);
}

const char *ms__kernel_legend(const ms_suite *suite, const char *kernel)
{
    const ms_kernel *known = ms__suite_find(suite, kernel);
    return known ? ms__kernel_property(known, MS_LEGEND) : kernel;
}

/* A legend such as "i-j-k" makes sense only on the figure that was declared for the kernel. */
static struct phrase name_in_key(const struct figure *figure, const struct key *key,
                                 const char *name)
{
    struct phrase shown;
    FORMAT(shown.text, "%s%s",
           figure->is_declared ? ms__kernel_legend(figure->input->suite, key->kernel) : key->kernel,
           name + strnlen(name, strlen(key->kernel)));
    return shown;
}

void ms__line_title(const struct figure *figure, const struct line *line, char *title,
                    size_t capacity)
{
    const struct row *row = line->curve.rows;
    if (*line->title) {
        ms__format(title, capacity, "%s", line->title);
        return;
    }
    struct phrase name = ms__name_without(&row->key, figure->parameter.text);
    bool metrics_differ = false, kernels_differ = false, names_differ = false,
         threads_differ = false;
    bool is_bare = !strchr(name.text, '='), any_is_bare = is_bare;
    for (size_t i = 0; i < figure->line_count; i++) {
        const struct row *other = figure->lines[i].curve.rows;
        struct phrase other_name = ms__name_without(&other->key, figure->parameter.text);
        metrics_differ |= !ms__metric_is(other->metric, row->metric.name);
        kernels_differ |= strcasecmp(other->key.kernel, row->key.kernel) != 0;
        names_differ |= strcasecmp(other_name.text, name.text) != 0;
        threads_differ |= other->key.threads != row->key.threads;
        any_is_bare |= !strchr(other_name.text, '=');
    }
    *title = '\0';
    if (is_overlay(figure->input) && !figure->is_ratio)
        add_part(title, capacity, line->run->name);
    /* Where all the lines are one kernel's, its parameters say enough. */
    bool drops_kernel =
        figure->rank < FIRST_EVENT_RANK && names_differ && !kernels_differ && !any_is_bare;
    if (names_differ || (!*title && !metrics_differ))
        add_part(title, capacity,
                 drops_kernel ? name.text + strlen(row->key.kernel) + 1
                              : name_in_key(figure, &row->key, name.text).text);
    if (metrics_differ)
        add_part(title, capacity, row->metric.name);
    if (row->key.threads > 1 && (threads_differ || !is_overlay(figure->input)))
        ms__append(title, capacity, ", %d threads", row->key.threads);
    ms__append(title, capacity, "%s", ms__source_labels[row->source]);
}

size_t ms__key_rows(const struct figure *figure)
{
    const size_t letters_across = 50, letters_in_sample = 7;
    size_t entries = 0, longest = 0;
    bool has_others = false;
    for (size_t i = 0; !has_cells(figure->shape) && i < figure->line_count; i++) {
        const struct line *line = &figure->lines[i];
        char title[512];
        has_others |= line->colour == 0;
        if (line->colour == 0 || line->continues)
            continue;
        ms__line_title(figure, line, title, sizeof title);
        longest = MAX(longest, strlen(title));
        entries++;
    }
    return howmany(entries + has_others, MAX(letters_across / (longest + letters_in_sample), 1));
}
