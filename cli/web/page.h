/* The page as one HTML document that needs no other file. The server and a report give the same one. */
#pragma once

#include "base/bytes.h"

#include <jansson.h>

struct page_file {
    const char *name, *text;
};

/* The build makes this of web and the chart library. It ends with an empty one. */
extern const struct page_file page_files[];

/* The page's scripts find `settings` as page/answers.js describes them. */
void page_write(const json_t *settings, struct buffer *html);
