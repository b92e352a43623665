/* Puts parts of a heap graph into words. */
#include "analysis/heap/names.h"

#include "analysis/heap/jdk_fields.h"
#include "base/printable.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

enum { THREAD_NAME_CHARS = 80, LONGEST_PATH = 40 };

static char *format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return problem_require_memory(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *names_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

json_t *names_take_json(char *text)
{
    json_t *string = printable_json(text);
    free(text);
    return string;
}

json_t *names_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return names_take_json(text);
}

bool names_is_library(const char *class_name)
{
    static const char *const prefixes[] = {"java.",
                                           "javax.",
                                           "jdk.",
                                           "sun.",
                                           "com.sun.",
                                           "scala.",
                                           "kotlin.",
                                           "clojure.lang.",
                                           "com.google.common.",
                                           "com.github.benmanes.caffeine.",
                                           "org.apache.commons.collections",
                                           "org.eclipse.collections.",
                                           "it.unimi.dsi.",
                                           "gnu.trove.",
                                           "io.netty.util.",
                                           "io.netty.buffer.",
                                           "org.jctools."};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(class_name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    /* Arrays and lambdas have no field or line of the user's. */
    return strpbrk(class_name, "[/") || strstr(class_name, "$$Lambda");
}

static void append_utf8(struct buffer *text, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    BUFFER_PUSH(text, uint8_t, leads[more] | point >> 6 * more);
    while (more-- > 0)
        BUFFER_PUSH(text, uint8_t, 0x80 | (point >> 6 * more & 0x3f));
}

/* A wide string in an array of bytes is in the order of its host, which is taken to be little-endian. */
static uint32_t unit_at(const struct heap_graph *graph, const uint8_t *units, char type, size_t index)
{
    return type == 'C'   ? graph_read(graph, units + 2 * index, 'C')
           : type == 'B' ? units[index]
                         : (uint32_t)units[2 * index + 1] << 8 | units[2 * index];
}

static char *decode(const struct heap_graph *graph, const uint8_t *units, char type, size_t end)
{
    enum { REPLACEMENT = 0xfffd, HIGH = 0xd800, LOW = 0xdc00, PAYLOAD = 0x3ff };
    struct buffer text = {0};
    for (size_t i = 0; i < end; i++) {
        uint32_t point = unit_at(graph, units, type, i);
        if ((point & ~PAYLOAD) == HIGH && i + 1 < end && (unit_at(graph, units, type, i + 1) & ~PAYLOAD) == LOW)
            point = 0x10000 + ((point & PAYLOAD) << 10) + (unit_at(graph, units, type, ++i) & PAYLOAD);
        append_utf8(&text, !point || (point >= HIGH && point <= LOW + PAYLOAD) ? REPLACEMENT : point);
    }
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

char *names_chars(const struct heap_graph *graph, object_number array, size_t most)
{
    if (graph_class_of(graph, array)->element != 'C')
        return NULL;
    return decode(graph, graph_elements(graph, array), 'C', MIN(graph_length(graph, array), most));
}

struct string_units names_string_units(const struct heap_graph *graph, object_number string)
{
    object_number value = string && graph_class_number(graph, string) == graph->string_class
                              ? graph_get_object(graph, string, JDK_STRING_UNITS)
                              : 0;
    char type = value ? graph_class_of(graph, value)->element : 0;
    if (type != 'B' && type != 'C')
        return (struct string_units){0};
    size_t first = 0, length = graph_length(graph, value);
    if (type == 'B' && graph_get_integer(graph, string, JDK_STRING_CODER)) {
        type = 'W';
        length /= 2;
    } else if (graph_find_field(graph, string, JDK_STRING_COUNT)) {
        first = MIN((size_t)graph_get_integer(graph, string, JDK_STRING_OFFSET), length);
        length = MIN((size_t)graph_get_integer(graph, string, JDK_STRING_COUNT), length - first);
    }
    size_t width = type == 'B' ? 1 : 2;
    return (struct string_units){value, type, length, {graph_elements(graph, value) + first * width, length * width}};
}

char *names_string(const struct heap_graph *graph, object_number string, size_t most)
{
    struct string_units units = names_string_units(graph, string);
    return units.array ? decode(graph, units.bytes.data, units.type, MIN(units.count, most)) : NULL;
}

char *names_of_object(const struct heap_graph *graph, object_number object)
{
    if (graph_is_class(graph, object))
        return names_format("class %s", graph->classes[object].name);
    return names_format("%s@0x%" PRIx64, graph_class_of(graph, object)->name, graph_id(graph, object));
}

char *names_frame(const struct heap_graph *graph, const struct graph_frame *frame)
{
    const char *class = graph->classes[frame->class].name;
    const char *file = frame->line == LINE_NATIVE ? "Native Method" : frame->file ? frame->file : "Unknown Source";
    if (frame->line > 0)
        return names_format("%s.%s(%s:%d)", class, frame->method, file, frame->line);
    return names_format("%s.%s(%s)", class, frame->method, file);
}

char *names_edge(const struct heap_graph *graph, object_number from, object_number to)
{
    struct graph_edge edge = graph_edge_between(graph, from, to);
    const char *class = graph_is_class(graph, from) ? graph->classes[from].name : graph_class_of(graph, from)->name;
    if (edge.field)
        return names_format("%s.%s", graph->classes[edge.field->declarer].name, edge.field->name);
    if (!edge.target)
        return names_format("%s (its list)", class);
    if (edge.index >= 0)
        return names_format("%s", class);
    return names_format("%s.%s", class, to == graph_class_number(graph, from) ? "<class>" : "<vm>");
}

char *names_thread(const struct heap_graph *graph, object_number object)
{
    object_number name = graph_get_object(graph, object, JDK_THREAD_NAME);
    char *text = names_string(graph, name, THREAD_NAME_CHARS);
    text = text || !name ? text : names_chars(graph, name, THREAD_NAME_CHARS);
    if (text && !*text && strcmp(graph_class_of(graph, object)->name, JDK_VIRTUAL_THREAD) == 0) {
        free(text);
        return names_format("VirtualThread[#%lld]", (long long)graph_get_integer(graph, object, JDK_THREAD_ID));
    }
    return text ? text : names_format("?");
}

char *names_root(const struct heap_graph *graph, const struct graph_root *root)
{
#define ROOT_WORDS(kind, words) words,
    static const char *const words[] = {GRAPH_ROOT_KINDS(ROOT_WORDS)};
#undef ROOT_WORDS
    if (!root->thread || root->kind == ROOT_FROZEN)
        return names_format("%s", words[root->kind]);
    char *thread = names_thread(graph, BUFFER_ITEMS(&graph->threads, struct graph_thread)[root->thread - 1].object),
         *text;
    if (root->frame) {
        char *frame = names_frame(graph, &BUFFER_ITEMS(&graph->frames, struct graph_frame)[root->frame - 1]);
        text = names_format("%s %s in thread \"%s\" at %s", root->variable ? "variable" : "a",
                            root->variable ? root->variable : "local variable", thread, frame);
        free(frame);
    } else if (root->kind == ROOT_THREAD) {
        text = names_format("thread \"%s\"", thread);
    } else {
        text = names_format("%s in thread \"%s\"", words[root->kind], thread);
    }
    free(thread);
    return text;
}

static bool is_static_step(const struct heap_graph *graph, object_number from, object_number to)
{
    const struct graph_field *field = graph_is_class(graph, from) ? graph_edge_between(graph, from, to).field : NULL;
    return field && field->name[0] != '<';
}

/* Goes up a linked list without naming each link. */
static uint64_t skip_repeats(const struct heap_graph *graph, const struct spanning_tree *tree, object_number *object)
{
    object_number parent = spanning_parent(tree, *object);
    const struct graph_field *field = graph_edge_between(graph, parent, *object).field;
    uint64_t repeats = 1;
    for (object_number above; field && (above = spanning_parent(tree, parent)) &&
                              graph_class_number(graph, above) == graph_class_number(graph, parent) &&
                              graph_edge_between(graph, above, parent).field == field;
         parent = above)
        repeats++;
    *object = parent;
    return repeats;
}

json_t *names_path(const struct heap_graph *graph, const struct spanning_tree *tree, object_number object, bool whole)
{
    json_t *path = json_array();
    json_array_append_new(path, graph_is_class(graph, object) ? names_take_json(names_of_object(graph, object))
                                                              : printable_json(graph_class_of(graph, object)->name));
    uint64_t left_out = 0;
    bool is_at_static = false;
    while (spanning_parent(tree, object) && (whole || !is_at_static)) {
        char *step = names_edge(graph, spanning_parent(tree, object), object);
        is_at_static = is_static_step(graph, spanning_parent(tree, object), object);
        uint64_t repeats = skip_repeats(graph, tree, &object);
        json_array_insert_new(path, 0,
                              repeats > 1 ? names_json("%s (%" PRIu64 " times)", step, repeats) : printable_json(step));
        free(step);
        if (json_array_size(path) > LONGEST_PATH) {
            json_array_remove(path, LONGEST_PATH / 2);
            left_out++;
        }
    }
    if (left_out)
        json_array_insert_new(path, LONGEST_PATH / 2, names_json("(%" PRIu64 " more steps)", left_out));
    if (!tree->parents[object] || spanning_parent(tree, object))
        return path;
    const struct graph_root *root =
        &BUFFER_ITEMS(&graph->roots, struct graph_root)[tree->parents[object] & ~SPANNING_ROOT];
    if (root->kind != ROOT_CLASS && (whole || !is_at_static))
        json_array_insert_new(path, 0, names_take_json(names_root(graph, root)));
    return path;
}
