#include "plot/marks.h"

#include "base/lists.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Lines whose footprints fill a cache further apart than this cannot share a mark. */
#define MOST_DISAGREEMENT 1.25

static bool find_mark(const ms_report *report, const char *name, struct mark *mark)
{
    const struct finding *finding = ms__finding(report, name);
    bool is_measured = finding && !isnan(finding->estimate.value);
    uint64_t advertised;
    if (!is_measured && !ms__size_parse(ms__run_fact(report->run, name), &advertised))
        return false;
    mark->position = is_measured ? finding->estimate.value : (double)advertised;
    const char *unit = finding ? finding->unit : strstr(name, "-bytes") ? "bytes" : "";
    bool is_bytes = strcmp(unit, "bytes") == 0;
    *mark->title = '\0';
    if (is_bytes && name[0] == 'l' && isdigit((unsigned char)name[1]))
        FORMAT(mark->title, "L%c%s ", name[1], name[2] == 'i' ? "I" : "");
    APPEND(mark->title, "%s",
           ms__estimate_text((ms_estimate){mark->position, NAN, NAN}, unit).text);
    if (!is_bytes && *unit)
        APPEND(mark->title, " %s", unit);
    mark->is_advertised = !is_measured;
    return true;
}

/* NaN unless the curve passes that footprint. */
static double size_at_footprint(struct curve curve, double bytes)
{
    for (const struct row *row = curve.rows; row + 1 < curve.rows + curve.count; row++) {
        double below = (double)row->bytes / row->key.threads,
               above = (double)row[1].bytes / row->key.threads;
        if (below > 0 && below <= bytes && bytes < above)
            return (double)row->key.size * pow((double)row[1].key.size / (double)row->key.size,
                                               log(bytes / below) / log(above / below));
    }
    return NAN;
}

static bool place_by_footprint(const struct figure *figure, struct mark *mark)
{
    double least = NAN, most = NAN;
    bool is_crossed = false;
    for (size_t i = 0; i < figure->line_count; i++) {
        struct curve curve = figure->lines[i].curve;
        double size = size_at_footprint(curve, mark->position);
        /* A line that ends before the cache is full, or starts after, must not say otherwise. */
        bool starts_after = (double)curve.rows->bytes / curve.rows->key.threads > mark->position;
        if (isnan(size) && starts_after)
            least = fmin(least, (double)curve.rows->key.size);
        else if (isnan(size))
            most = fmax(most, (double)curve.rows[curve.count - 1].key.size);
        is_crossed |= !isnan(size);
        least = fmin(least, size);
        most = fmax(most, size);
    }
    mark->position = most;
    return is_crossed && most <= MOST_DISAGREEMENT * least;
}

size_t ms__figure_marks(const struct figure *figure, struct mark marks[MAX_MARKS])
{
    size_t count = 0;
    const char *names = figure->marks;
    bool is_by_footprint = strcmp(names, CACHES_BY_FOOTPRINT) == 0;
    if (is_by_footprint || (!*names && figure->axis == MS_AXIS_MEMORY))
        names = "l1d-bytes,l2-bytes,l3-bytes,l4-bytes";
    while (names && count < MAX_MARKS) {
        struct mark *mark = &marks[count];
        if (!find_mark(figure->input->machine, ms__take_item(&names).text, mark))
            continue;
        count += !is_by_footprint || place_by_footprint(figure, mark);
    }
    return count;
}
