/* Where two recordings part, read from their logs alone. */
#pragma once

#include "store/store.h"

#include <jansson.h>
#include <stdio.h>

struct compared_run {
    const struct recording *recording;
    struct chunk_source *source;
};

/* docs/races.md lists the fields. NULL if a recording is damaged. */
json_t *difference_json(const struct compared_run runs[2], struct problem *problem);
void difference_print(FILE *stream, const json_t *difference);

/* For the nodes of a distributed program, whose inputs and switches are not expected to agree: the classes and the
 * collections of each run against those of the earlier run that loads classes as it does for longest. */
json_t *difference_of_group(const struct compared_run *runs, size_t count, struct problem *problem);
void difference_print_group(FILE *stream, const json_t *difference);
