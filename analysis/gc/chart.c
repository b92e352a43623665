/* Scales, ticks and SVG. */
#include "analysis/gc/chart.h"

#include "base/buffer_items.h"
#include "base/printable.h"
#include "base/problem.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* In pixels. */
enum {
    PLOT_WIDTH = 300,
    PLOT_HEIGHT = 190,
    LEFT = 68,
    TOP = 30,
    PANEL_WIDTH = LEFT + PLOT_WIDTH + 22,
    PANEL_HEIGHT = TOP + PLOT_HEIGHT + 50,
    TITLE_HEIGHT = 36,
    LINE_HEIGHT = 18,
    CHARACTER_WIDTH = 7,
    SAMPLE_WIDTH = 28,
    LEAST_WIDTH = 560,
    MOST_COLUMNS = 3,
};

enum { TICKS_WANTED = 5, TICK_LIMIT = 32 };

/* Okabe and Ito's colours, which the colour-blind can tell apart, and two more. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9",
                                      "#cc79a7", "#000000", "#999999", "#b8a800"};
/* So that a line shows through another that covers it. */
static const char *const dashes[] = {"none", "6 3", "2 2", "8 3 2 3"};
#define COUNT(array) (sizeof(array) / sizeof *(array))

struct point {
    size_t panel, series;
    double x, y, margin;
};

/* Positions along an axis are values, or their logarithms. */
struct scale {
    bool is_logarithmic;
    double low, high;
    double ticks[TICK_LIMIT];
    size_t tick_count;
};

void chart_add_panel(struct chart *chart, const char *title)
{
    BUFFER_PUSH(&chart->panels, char *, problem_require_memory(strdup(title)));
}

static bool fits(struct chart_axis axis, double value)
{
    return fabs(value) < 1e30 && (!axis.is_logarithmic || value > 1e-30);
}

size_t chart_add_series(struct chart *chart, const char *series)
{
    size_t index = 0, count = BUFFER_COUNT(&chart->series, char *);
    while (index < count && strcmp(BUFFER_ITEMS(&chart->series, char *)[index], series) != 0)
        index++;
    if (index == count)
        BUFFER_PUSH(&chart->series, char *, problem_require_memory(strdup(series)));
    return index;
}

void chart_add_point(struct chart *chart, const char *series, double x, double y, double margin)
{
    if (!fits(chart->x, x) || !fits(chart->y, y))
        return;
    size_t index = chart_add_series(chart, series);
    BUFFER_PUSH(&chart->points, struct point,
                {BUFFER_COUNT(&chart->panels, char *) - 1, index, x, y, fits(chart->y, y + margin) ? margin : 0});
}

static void add_tick(struct scale *scale, double value)
{
    double at = scale->is_logarithmic ? log10(value) : value;
    if (at >= scale->low && at <= scale->high && scale->tick_count < TICK_LIMIT)
        scale->ticks[scale->tick_count++] = value;
}

static void add_even_ticks(struct scale *scale, double least, double most)
{
    double rough = (most - least) / TICKS_WANTED, decade = pow(10, floor(log10(rough)));
    double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1);
    for (int i = 0; i <= TICKS_WANTED + 1; i++)
        add_tick(scale, (ceil(least / step) + i) * step);
}

static struct scale scale_for(struct chart_axis axis, double least, double most)
{
    struct scale scale = {axis.is_logarithmic, axis.is_logarithmic ? log10(least) : least,
                          axis.is_logarithmic ? log10(most) : most, .tick_count = 0};
    double span = scale.high - scale.low, room = span > 1e-9 ? span / 25 : fmax(fabs(scale.low), 1) / 20;
    scale.low -= room;
    scale.high += room;
    if (!axis.is_logarithmic)
        add_even_ticks(&scale, scale.low, scale.high);
    else if (span < 1)
        add_even_ticks(&scale, pow(10, scale.low), pow(10, scale.high));
    else
        for (int power = (int)floor(scale.low); power <= scale.high; power++) {
            add_tick(&scale, pow(10, power));
            if (span < 2.5) {
                add_tick(&scale, 2 * pow(10, power));
                add_tick(&scale, 5 * pow(10, power));
            }
        }
    return scale;
}

/* From 0 to 1. */
static double share(const struct scale *scale, double value)
{
    double at = scale->is_logarithmic ? log10(fmax(value, 1e-30)) : value;
    return fmin(fmax((at - scale->low) / (scale->high - scale->low), 0), 1);
}

static double across(const struct scale *scale, double value)
{
    return LEFT + PLOT_WIDTH * share(scale, value);
}

static double down(const struct scale *scale, double value)
{
    return TOP + PLOT_HEIGHT * (1 - share(scale, value));
}

/* Ends the element that the caller has begun. */
static void write_text(FILE *stream, const char *text)
{
    LOCAL_BUFFER(escaped);
    for (; *text; text++) {
        const char *entity = *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : *text == '&' ? "&amp;" : NULL;
        buffer_append(&escaped, entity ? entity : text, entity ? strlen(entity) : 1);
    }
    buffer_append(&escaped, "", 1);
    printable_print(stream, (const char *)escaped.data);
    fputs("</text>\n", stream);
}

static void write_axes(FILE *stream, const struct chart *chart, const struct scale *x, const struct scale *y)
{
    for (size_t i = 0; i < x->tick_count; i++)
        fprintf(stream, "<path d='M%.1f %dv%d' stroke='#e4e4e4'/><text x='%.1f' y='%d'>%g</text>\n",
                across(x, x->ticks[i]), TOP, PLOT_HEIGHT, across(x, x->ticks[i]), TOP + PLOT_HEIGHT + 15, x->ticks[i]);
    for (size_t i = 0; i < y->tick_count; i++)
        fprintf(stream, "<path d='M%d %.1fh%d' stroke='#e4e4e4'/><text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
                LEFT, down(y, y->ticks[i]), PLOT_WIDTH, LEFT - 5, down(y, y->ticks[i]) + 4, y->ticks[i]);
    fprintf(stream, "<rect x='%d' y='%d' width='%d' height='%d' fill='none' stroke='#666'/>\n", LEFT, TOP, PLOT_WIDTH,
            PLOT_HEIGHT);
    fprintf(stream, "<text x='%d' y='%d'>", LEFT + PLOT_WIDTH / 2, TOP + PLOT_HEIGHT + 33);
    write_text(stream, chart->x.title);
    fprintf(stream, "<text transform='translate(20 %d) rotate(-90)'>", TOP + PLOT_HEIGHT / 2);
    write_text(stream, chart->y.title);
}

static void begin_series(FILE *stream, size_t series)
{
    const char *colour = colours[series % COUNT(colours)];
    fprintf(stream, "<g stroke='%s' fill='%s' stroke-width='1.5'><path fill='none' stroke-dasharray='%s' d='", colour,
            colour, dashes[series % COUNT(dashes)]);
}

static void write_series(FILE *stream, const struct point *points, size_t count, const struct scale *x,
                         const struct scale *y)
{
    begin_series(stream, points->series);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%c%.1f %.1f", i ? 'L' : 'M', across(x, points[i].x), down(y, points[i].y));
    fputs("'/>", stream);
    for (const struct point *point = points; point < points + count; point++) {
        fprintf(stream, "<circle cx='%.1f' cy='%.1f' r='1.5'/>", across(x, point->x), down(y, point->y));
        if (point->margin > 0)
            fprintf(stream, "<path stroke-width='1' d='M%.1f %.1fV%.1f'/>", across(x, point->x),
                    down(y, point->y - point->margin), down(y, point->y + point->margin));
    }
    fputs("</g>\n", stream);
}

static void write_plot(FILE *stream, const struct chart *chart, const struct point *points, size_t count)
{
    double left = INFINITY, right = -INFINITY, bottom = INFINITY, top = -INFINITY;
    for (const struct point *point = points; point < points + count; point++) {
        left = fmin(left, point->x);
        right = fmax(right, point->x);
        bottom = fmin(bottom, fits(chart->y, point->y - point->margin) ? point->y - point->margin : point->y);
        top = fmax(top, point->y + point->margin);
    }
    struct scale x = scale_for(chart->x, left, right), y = scale_for(chart->y, bottom, top);
    write_axes(stream, chart, &x, &y);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].series == points[first].series)
            end++;
        write_series(stream, points + first, end - first, &x, &y);
    }
}

/* Returns where it ends. Without a stream it only measures. */
static size_t write_legend(FILE *stream, const struct chart *chart, size_t width)
{
    size_t x = LEFT, y = TITLE_HEIGHT + LINE_HEIGHT / 2;
    for (size_t i = 0; i < BUFFER_COUNT(&chart->series, char *); i++) {
        const char *label = BUFFER_ITEMS(&chart->series, char *)[i];
        size_t extent = SAMPLE_WIDTH + (strlen(label) + 2) * CHARACTER_WIDTH;
        if (x > LEFT && x + extent > width) {
            x = LEFT;
            y += LINE_HEIGHT;
        }
        if (stream) {
            begin_series(stream, i);
            fprintf(stream, "M%zu %zuh%d' stroke-width='3'/></g><text x='%zu' y='%zu' text-anchor='start'>", x, y,
                    SAMPLE_WIDTH - 6, x + SAMPLE_WIDTH, y + 4);
            write_text(stream, label);
        }
        x += extent;
    }
    return y + LINE_HEIGHT / 2;
}

static int drawing_order(const void *first, const void *second)
{
    const struct point *a = first, *b = second;
    if (a->panel != b->panel)
        return LARGER_FIRST(b->panel, a->panel);
    return a->series != b->series ? LARGER_FIRST(b->series, a->series) : LARGER_FIRST(b->x, a->x);
}

static void free_texts(struct buffer *texts)
{
    BUFFER_EACH (char *, text, texts)
        free(*text);
    buffer_free(texts);
}

void chart_write(struct chart *chart, FILE *stream)
{
    size_t panels = BUFFER_COUNT(&chart->panels, char *), columns = MAX(MIN(panels, (size_t)MOST_COLUMNS), 1);
    size_t width = MAX(columns * PANEL_WIDTH, (size_t)LEAST_WIDTH), top = write_legend(NULL, chart, width);
    size_t height = top + (panels + columns - 1) / columns * PANEL_HEIGHT;
    fprintf(stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%zu' viewBox='0 0 %zu %zu' "
            "font-family='sans-serif' font-size='12' text-anchor='middle'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='%d' y='24' font-size='15' font-weight='bold' text-anchor='start'>",
            width, height, width, height, LEFT);
    write_text(stream, chart->title);
    write_legend(stream, chart, width);

    BUFFER_SORT(&chart->points, struct point, drawing_order);
    const struct point *points = BUFFER_ITEMS(&chart->points, struct point);
    for (size_t panel = 0, first = 0, end = 0; panel < panels; panel++, first = end) {
        while (end < BUFFER_COUNT(&chart->points, struct point) && points[end].panel == panel)
            end++;
        fprintf(stream, "<g transform='translate(%zu %zu)'><text x='%d' y='%d' font-weight='bold'>",
                panel % columns * PANEL_WIDTH, top + panel / columns * PANEL_HEIGHT, LEFT + PLOT_WIDTH / 2, TOP - 8);
        write_text(stream, BUFFER_ITEMS(&chart->panels, char *)[panel]);
        if (end > first)
            write_plot(stream, chart, points + first, end - first);
        else
            fprintf(stream, "<text x='%d' y='%d'>nothing to show</text>", LEFT + PLOT_WIDTH / 2, TOP + PLOT_HEIGHT / 2);
        fputs("</g>\n", stream);
    }
    fputs("</svg>\n", stream);
    free_texts(&chart->panels);
    free_texts(&chart->series);
    buffer_free(&chart->points);
}

static json_t *axis_json(struct chart_axis axis)
{
    return json_pack("{ss sb}", "title", axis.title, "logarithmic", axis.is_logarithmic);
}

json_t *chart_take_json(struct chart *chart)
{
    json_t *series = json_array(), *panels = json_array();
    BUFFER_EACH (char *, name, &chart->series)
        json_array_append_new(series, printable_json(*name));
    BUFFER_EACH (char *, title, &chart->panels)
        json_array_append_new(panels, json_pack("{so s[]}", "title", printable_json(*title), "points"));
    BUFFER_SORT(&chart->points, struct point, drawing_order);
    BUFFER_EACH (struct point, point, &chart->points)
        json_array_append_new(json_object_get(json_array_get(panels, point->panel), "points"),
                              json_pack("{sI sf sf sf}", "series", (json_int_t)point->series, "x", point->x, "y",
                                        point->y, "margin", point->margin));
    LOCAL_BUFFER(drawing);
    FILE *stream = problem_require_memory(open_memstream((char **)&drawing.data, &drawing.length));
    chart_write(chart, stream);
    fclose(stream);
    return json_pack("{ss so so so so so}", "title", chart->title, "x", axis_json(chart->x), "y", axis_json(chart->y),
                     "series", series, "panels", panels, "svg", printable_json_bytes(drawing.data, drawing.length));
}
