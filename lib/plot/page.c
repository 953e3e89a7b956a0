#include "plot/page.h"

#include "findings/limits.h"
#include "report/limit_table.h"
#include "report/one_run.h"
#include "report/wording.h"
#include "scripts.h"
#include "text/html.h"

#include <stdlib.h>
#include <string.h>

enum { FIGURES_UNFOLDED = 3 };

static void say_latencies(struct document *document, const struct hierarchy *hierarchy)
{
    struct wording sentence = {"A load takes"};
    for (size_t level = 0; ms__level_at(hierarchy, level); level++)
        APPEND(sentence.text, "%s %s ns from %s",
               level == 0                           ? ""
               : ms__level_at(hierarchy, level + 1) ? ","
                                                    : " and",
               ms__number_text(ms__level_at(hierarchy, level)->ns).text,
               ms__level_name(hierarchy, level));
    ms__document_say(document, "%s.", sentence.text);
}

static void write_facts(struct document *document, const struct run *run)
{
    struct text_table table = {.layout = "ll"};
    ms__add_cells(&table, "fact|value");
    for (const struct row *row = run->rows; row < run->rows + run->count; row++) {
        if (row->source != SOURCE_FACT || !*row->note || is_declaration(row))
            continue;
        ms__add_cell(&table, "%s", row->metric.name);
        ms__add_cell(&table, "%s", ms__fact_text(run, row->metric.name).text);
    }
    ms__document_part(document, "The machine and the run", true);
    ms__document_table(document, &table);
    ms__document_end(document);
}

/* With no cache levels to tell of, the findings are the conclusion. */
static void write_one_run(struct document *conclusion, struct document *tables,
                          const struct plot_input *input)
{
    const ms_report *report = input->report;
    if (input->machine != report && ms__declares_work(report->run))
        ms__write_limits(conclusion, input->machine, report->run);
    if (ms__level_at(&report->hierarchy, 0)) {
        say_latencies(conclusion, &report->hierarchy);
        ms__write_levels(conclusion, report);
        ms__document_part(tables, "Findings", false);
        ms__write_findings(tables, report);
        ms__document_end(tables);
    } else {
        ms__write_findings(conclusion, report);
        ms__write_levels(conclusion, report);
    }
    write_facts(tables, report->run);
}

static bool close_document(struct document *document)
{
    return document->out && fclose(document->out) == 0 && !document->is_out_of_memory;
}

bool ms__page_begin(struct page *page, const struct plot_input *input,
                    const struct analysis *analysis)
{
    size_t lengths[2];
    page->results = input->results;
    struct document conclusion = {.out = open_memstream(&page->conclusion, &lengths[0]),
                                  .format = &ms__html};
    struct document tables = {.out = open_memstream(&page->tables, &lengths[1]),
                              .format = &ms__html};
    if (conclusion.out && tables.out && is_overlay(input)) {
        ms__write_conclusion(&conclusion, analysis);
        if (input->results->count > MOST_GREY_RUNS)
            ms__document_say(
                &conclusion,
                "The figures show the first run, the outliers and an even sample of the rest.");
        ms__write_tables(&tables, analysis, false);
    } else if (conclusion.out && tables.out) {
        write_one_run(&conclusion, &tables, input);
    }
    bool ok = close_document(&conclusion);
    return close_document(&tables) && ok;
}

void ms__page_free(struct page *page)
{
    free(page->conclusion);
    free(page->tables);
    free(page->manifest.files);
}

static void write_title(FILE *out, const struct results *results)
{
    ms__write_html_text(out, results->runs[0].name);
    if (results->count == 2) {
        fputs(" and ", out);
        ms__write_html_text(out, results->runs[1].name);
    } else if (results->count > 2) {
        fprintf(out, " and %zu more", results->count - 1);
    }
}

/* The figures as they are laid out. */
struct page_figures {
    FILE *out;
    const struct figure *figures;
    const struct picture *pictures;
    size_t count;
    size_t lead; /* the one beside the conclusion */
};

/* As an image, an SVG keeps its ids to itself and can do nothing but be looked at. */
static void write_figure(const struct page_figures *shown, size_t index)
{
    FILE *out = shown->out;
    const struct figure *figure = &shown->figures[index];
    struct picture svg = shown->pictures[index];
    fprintf(out, "<figure id=\"%s\"><img alt=\"", figure->name);
    ms__write_html_text(out, figure->title);
    fputs("\" src=\"data:image/svg+xml,", out);
    for (size_t i = 0; i < svg.length; i++) {
        unsigned char byte = (unsigned char)svg.bytes[i];
        if (byte <= ' ' || byte >= 0x7f || strchr("\"#%&<>", byte))
            fprintf(out, "%%%02X", byte);
        else
            fputc(byte, out);
    }
    fputs("\">\n<figcaption>", out);
    ms__write_html_text(out, figure->caption);
    fputs("</figcaption></figure>\n", out);
}

/* The latency staircase if there is one, and otherwise the first figure. */
static size_t find_lead(const struct figures *figures)
{
    size_t first = figures->count;
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        struct curve latency = ms__latency_curve(figure->lines->run);
        if (figure->is_spare)
            continue;
        first = first < i ? first : i;
        for (size_t line = 0; line < figure->line_count; line++)
            if (figure->lines[line].curve.rows == latency.rows)
                return i;
    }
    return first;
}

/* NULL for a figure that stands under no heading. */
static const char *heading_of(const struct page_figures *shown, size_t index)
{
    const struct figure *figure = &shown->figures[index];
    if (figure->is_spare || figure->is_ratio || index == shown->lead)
        return NULL;
    if (figure->rank >= FIRST_EVENT_RANK)
        return "Events";
    return *figure->heading ? figure->heading : "Kernels";
}

static bool is_under(const struct page_figures *shown, size_t index, const char *heading)
{
    const char *own = heading_of(shown, index);
    return own && strcmp(own, heading) == 0;
}

static bool opens_section(const struct page_figures *shown, size_t index)
{
    const char *heading = heading_of(shown, index);
    for (size_t i = 0; heading && i < index; i++)
        if (is_under(shown, i, heading))
            return false;
    return heading != NULL;
}

/* Figures' ids have no underscore, so those of the sections cannot collide with them. */
static void write_links(const struct page_figures *shown)
{
    fputs("<nav><a href=\"#section_tables\">Tables</a>\n", shown->out);
    for (size_t i = 0; i < shown->count; i++)
        if (opens_section(shown, i)) {
            fprintf(shown->out, "<a href=\"#section_%zu\">", i);
            ms__write_html_text(shown->out, heading_of(shown, i));
            fputs("</a>\n", shown->out);
        }
    fputs("</nav>\n", shown->out);
}

static void write_section(const struct page_figures *shown, size_t first)
{
    FILE *out = shown->out;
    const char *heading = heading_of(shown, first);
    size_t count = 0, written = 0;
    for (size_t i = first; i < shown->count; i++)
        count += is_under(shown, i, heading);
    bool folds = count > FIGURES_UNFOLDED + 1;
    fprintf(out, "<section id=\"section_%zu\"><h2>", first);
    ms__write_html_text(out, heading);
    fputs("</h2>\n<div class=\"figures\">\n", out);
    for (size_t i = first; i < shown->count; i++) {
        if (!is_under(shown, i, heading))
            continue;
        if (folds && written == FIGURES_UNFOLDED)
            fprintf(out,
                    "</div>\n<details><summary>%zu more figures</summary><div class=\"figures\">\n",
                    count - written);
        write_figure(shown, i);
        written++;
    }
    fprintf(out, "</div>%s</section>\n", folds ? "</details>" : "");
}

static void write_top(const struct page_figures *shown, const struct page *page)
{
    FILE *out = shown->out;
    fprintf(out, "<div class=\"top\">\n<div class=\"conclusion\">\n%s</div>\n", page->conclusion);
    if (shown->lead < shown->count)
        write_figure(shown, shown->lead);
    for (size_t i = 0; i < shown->count; i++)
        if (shown->figures[i].is_ratio && i != shown->lead)
            write_figure(shown, i);
    fputs("</div>\n", out);
}

void ms__page_write(FILE *out, const struct page *page, const struct figures *figures,
                    const struct picture *pictures)
{
    struct page_figures shown = {out, figures->items, pictures, figures->count, find_lead(figures)};
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<style>\n%s</style>\n<title>memstair: ",
            PAGE_STYLE);
    write_title(out, page->results);
    fputs("</title>\n", out);
    ms__manifest_write(out, &page->manifest);
    fputs("</head>\n<body>\n<h1>", out);
    write_title(out, page->results);
    fputs("</h1>\n", out);
    write_links(&shown);
    fputs("<main>\n", out);
    write_top(&shown, page);
    fprintf(out, "<section id=\"section_tables\"><h2>Tables</h2>\n%s</section>\n", page->tables);
    for (size_t i = 0; i < shown.count; i++)
        if (opens_section(&shown, i))
            write_section(&shown, i);
    fprintf(out,
            "</main>\n<footer>Drawn by memstair. Lines are medians unless the axis says otherwise, "
            "and bands run from the least sample to the greatest. Dashed lines are modelled, not "
            "measured. Cache levels are from the best samples.%s</footer>\n</body>\n</html>\n",
            page->results->count > 1
                ? " The caches marked are those of the first run or of --machine, and ranges "
                  "in brackets after a ratio are 95% intervals."
                : "");
}
