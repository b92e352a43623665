/* A sweep's plots. Each has a panel for each recording, and a line for each collector with its policy and flags. */
#pragma once

#include "cluster/sweep/rows.h"

/* NULL past the end. */
const char *plots_name(size_t index);
/* As SVG. */
void plots_write(size_t index, const json_t *rows, FILE *stream);
/* All of them by name, as chart_take_json gives them. */
json_t *plots_json(const json_t *rows);
