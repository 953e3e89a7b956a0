#include "plot/draw.h"

#include "plot/figures.h"
#include "plot/folder.h"

#include <stdlib.h>

/* With more runs than colours, the baseline and the outliers get the colours. */
static void choose_highlights(struct plot_input *input, const struct analysis *analysis)
{
    const struct results *results = input->results;
    for (size_t i = 0; i < (results->count <= COLOURS ? results->count : 1); i++)
        input->highlights[input->highlight_count++] = &results->runs[i];
    if (results->count <= COLOURS)
        return;
    for (size_t i = 0; i < analysis->outlier_count && input->highlight_count < COLOURS; i++)
        if (analysis->outliers[i].run > 0)
            input->highlights[input->highlight_count++] = &results->runs[analysis->outliers[i].run];
}

/* The words of the page, and the colours of the runs. */
static bool sum_up(struct page *page, struct plot_input *input)
{
    struct question question = ms__question_about(input->suite, input->results->runs);
    struct analysis analysis = {0};
    bool ok = (!is_overlay(input) || ms__analysis_build(&analysis, &question, input->results)) &&
              ms__page_begin(page, input, &analysis);
    choose_highlights(input, &analysis);
    ms__analysis_free(&analysis);
    return ok;
}

/* `svg` gets the picture for the page, where the format is another. */
static bool draw(const struct figure *figure, const struct plot_request *request,
                 struct picture *picture, struct picture *svg, struct error *error)
{
    if (!ms__gnuplot_draw(figure, request->format, picture, error))
        return false;
    if (request->format == PICTURE_TEXT && !figure->is_spare)
        puts(picture->bytes);
    if (!request->directory || figure->is_spare || request->format == PICTURE_SVG)
        return true;
    return ms__gnuplot_draw(figure, PICTURE_SVG, svg, error);
}

/* Nothing is saved until all is drawn, so a failure of gnuplot leaves the folder as it was. */
static bool draw_all(const struct plot_request *request, struct page *page,
                     const struct figures *figures, struct error *error)
{
    const char *directory = request->directory;
    struct picture *pictures = calloc(2 * figures->count, sizeof *pictures);
    if (!pictures)
        return FAIL_NO_MEMORY(error);
    struct picture *svgs = request->format == PICTURE_SVG ? pictures : pictures + figures->count;
    struct manifest old = {0};
    bool ok = !directory || ms__manifest_read(&old, directory, error);
    for (size_t i = 0; ok && i < figures->count; i++)
        ok = draw(&figures->items[i], request, &pictures[i], &svgs[i], error);
    if (ok && directory)
        ok = ms__folder_save(directory, &old,
                             &(struct drawings){figures, request->format, pictures, svgs}, page,
                             error);
    free(old.files);
    for (size_t i = 0; i < 2 * figures->count; i++)
        free(pictures[i].bytes);
    free(pictures);
    return ok;
}

bool ms__plot(const ms_suite *suite, struct results *results, const struct plot_request *request,
              size_t *figure_count, struct error *error)
{
    ms_report report;
    struct plot_input input = {.suite = suite,
                               .results = results,
                               .report = &report,
                               .machine = request->machine ? request->machine : &report,
                               .names_metrics = request->filter.metrics != NULL,
                               .joins_kernels = request->filter.kernels != NULL};
    struct page page = {0};
    struct figures figures = {0};
    /* The words and the marks come from the whole runs, before any of them is filtered out. */
    bool ok = ((ms__report_build(&report, suite, results->runs) && sum_up(&page, &input)) ||
               FAIL_NO_MEMORY(error)) &&
              ms__results_filter(results, &request->filter, error) &&
              ms__figures_build(&figures, &input, error) &&
              draw_all(request, &page, &figures, error);
    *figure_count = figures.count;
    ms__page_free(&page);
    ms__figures_free(&figures);
    ms__report_free(&report);
    return ok;
}
