/* Line charts as SVG: a grid of panels that share their axes' meanings and one legend. */
#pragma once

#include "base/bytes.h"

#include <jansson.h>
#include <stdio.h>

struct chart_axis {
    const char *title;
    bool is_logarithmic; /* points that are not above 0 are then left out */
};

/* Start with the first three set, and the rest zero. */
struct chart {
    const char *title;
    struct chart_axis x, y;
    struct buffer panels, series, points;
};

/* Texts are copied, and may be any bytes. */

/* Gives a series the next colour, unless it has one, and returns its number. */
size_t chart_add_series(struct chart *chart, const char *series);
/* Later points go into this panel. */
void chart_add_panel(struct chart *chart, const char *title);
/* `margin` is the reach of an error bar to each side, or 0. */
void chart_add_point(struct chart *chart, const char *series, double x, double y, double margin);

/* Writes it and frees it. */
void chart_write(struct chart *chart, FILE *stream);
/* Gives its title, axes, series, panels with their points, and SVG; and frees it. */
json_t *chart_take_json(struct chart *chart);
