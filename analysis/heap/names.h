/* The words for classes, objects, frames and paths. What these return is the caller's to free or release. */
#pragma once

#include "analysis/heap/graph.h"

#include <jansson.h>

/* As asprintf, but it cannot fail. */
char *names_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* The same as a JSON string. */
json_t *names_json(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Makes a JSON string of the text, and frees the text. */
json_t *names_take_json(char *text);

/* Whether the class is the JDK's, or of a library of collections: users look for their own field and line outside it.
 */
bool names_is_library(const char *class_name);

struct string_units {
    object_number array; /* 0 for what is no java.lang.String */
    char type;           /* B for Latin-1, C for chars, or W for UTF-16 in an array of bytes */
    size_t count;
    struct span bytes;
};

struct string_units names_string_units(const struct heap_graph *graph, object_number string);
/* The text of a java.lang.String as UTF-8, cut after so many characters; NULL for any other object. */
char *names_string(const struct heap_graph *graph, object_number string, size_t most);
/* The same for an array of chars. */
char *names_chars(const struct heap_graph *graph, object_number array, size_t most);
/* java.util.ArrayList@0x7f0123450, or "class java.util.ArrayList". */
char *names_of_object(const struct heap_graph *graph, object_number object);
/* Class.method(File.java:12) */
char *names_frame(const struct heap_graph *graph, const struct graph_frame *frame);
/* Class.field, java.lang.Object[] for an element, or what the VM holds it as. */
char *names_edge(const struct heap_graph *graph, object_number from, object_number to);
char *names_thread(const struct heap_graph *graph, object_number object);
char *names_root(const struct heap_graph *graph, const struct graph_root *root);

/* A tree over the live objects, in which each hangs from one that refers to it or from a root. */
struct spanning_tree {
    object_number *parents; /* by object; SPANNING_ROOT | the place of a root among the graph's; 0 outside the tree */
    object_number *order;   /* parents come first */
    uint32_t count;
};

#define SPANNING_ROOT 0x80000000U

/* 0 for an object that hangs from a root. */
static inline object_number spanning_parent(const struct spanning_tree *tree, object_number object)
{
    return tree->parents[object] & SPANNING_ROOT ? 0 : tree->parents[object];
}

/* The steps from a root down to the object, and then its class, as an array of strings. It starts at the last static
 * field on the way, unless `whole`. */
json_t *names_path(const struct heap_graph *graph, const struct spanning_tree *tree, object_number object, bool whole);
