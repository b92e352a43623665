/* Adds up a log's inputs by where they came from, following each descriptor and mapping back to its origin. */
#include "cli/contents.h"

#include "base/printable.h"
#include "cli/output.h"
#include "replay/log/events.h"
#include "store/chunk.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* A source is {"bytes": N}, with "path" if it is a file. The tables are JSON objects. */
struct contents {
    json_t *variables; /* as keys */
    json_t *files;     /* by path */
    json_t *others;    /* by the names in OTHER_SOURCES */
    json_t *descriptors, *mappings;
    bool has_whole_environment;
};

#define OTHER_SOURCES(X)                                 \
    X(standard_input, "standard input")                  \
    X(children, "the output of child processes")         \
    X(network, "sockets")                                \
    X(native_code, "native libraries")                   \
    X(boot_class_path, "classes of the boot class path") \
    X(jdk_classes, "classes of the JDK")                 \
    X(other, "pipes and other descriptors")

#define AS_ROW(name, label) {#name, label},
static const struct {
    const char *name, *label;
} other_sources[] = {OTHER_SOURCES(AS_ROW)};
#undef AS_ROW

struct number_key {
    char text[24];
};

static struct number_key key_of(int64_t number)
{
    struct number_key key;
    snprintf(key.text, sizeof key.text, "%" PRId64, number);
    return key;
}

static json_t *source_at(const json_t *table, int64_t number)
{
    return json_object_get(table, key_of(number).text);
}

static void set_source(json_t *table, int64_t number, json_t *source)
{
    if (source)
        json_object_set(table, key_of(number).text, source);
    else
        json_object_del(table, key_of(number).text);
}

static json_t *other(const struct contents *contents, const char *name)
{
    return json_object_get(contents->others, name);
}

static int64_t bytes_of(const json_t *source)
{
    return json_integer_value(json_object_get(source, "bytes"));
}

static void add_bytes(const struct contents *contents, json_t *source, size_t count)
{
    source = source ? source : other(contents, "other");
    json_integer_set(json_object_get(source, "bytes"), bytes_of(source) + (int64_t)count);
}

static int64_t argument(const WorldEvent *call, size_t index)
{
    return index < call->n_arguments ? call->arguments[index] : 0;
}

/* The log keeps only the start of a long input. */
static void append_input(struct buffer *text, const WorldEvent *call)
{
    buffer_append(text, call->input.data, call->input.len);
    buffer_append(text, "...", call->input.len >= INPUT_BYTES_KEPT ? 3 : 0);
}

static json_t *opened_file(const struct contents *contents, const WorldEvent *call)
{
    LOCAL_BUFFER(text);
    const json_t *folder = json_object_get(source_at(contents->descriptors, argument(call, 0)), "path");
    if (folder && !(call->input.len && call->input.data[0] == '/')) {
        buffer_append(&text, json_string_value(folder), MIN(json_string_length(folder), (size_t)PATH_MAX));
        buffer_append(&text, "/", 1);
    }
    append_input(&text, call);
    json_t *path = printable_json_bytes(text.data, text.length);
    const char *key = json_string_value(path);
    if (!json_object_get(contents->files, key))
        json_object_set_new(contents->files, key, json_pack("{sOsi}", "path", path, "bytes", 0));
    json_t *file = json_object_get(contents->files, key);
    json_decref(path);
    return file;
}

static void add_variable(const struct contents *contents, const void *bytes, size_t length)
{
    json_t *name = printable_json_bytes(bytes, length);
    json_object_set_new(contents->variables, json_string_value(name), name);
}

static void add_asked_variable(const struct contents *contents, const WorldEvent *call)
{
    LOCAL_BUFFER(name);
    append_input(&name, call);
    add_variable(contents, name.data, name.length);
}

static void add_whole_environment(struct contents *contents, const WorldEvent *call)
{
    contents->has_whole_environment = true;
    for (size_t at = 0; at < call->output.len;) {
        const char *entry = (const char *)call->output.data + at;
        size_t length = strnlen(entry, call->output.len - at);
        const char *equals = memchr(entry, '=', length);
        add_variable(contents, entry, equals ? (size_t)(equals - entry) : length);
        at += length + 1;
    }
}

static void add_child(const struct contents *contents, const WorldEvent *call)
{
    int32_t descriptor;
    for (size_t at = 0; at + sizeof descriptor <= call->output.len; at += sizeof descriptor) {
        memcpy(&descriptor, call->output.data + at, sizeof descriptor);
        set_source(contents->descriptors, descriptor, other(contents, "children"));
    }
}

static void add_call(struct contents *contents, const WorldEvent *call)
{
    json_t *descriptors = contents->descriptors;
    int64_t subject = argument(call, 0);
    switch (call->operation) {
    case WORLD_environment:
        add_whole_environment(contents, call);
        break;
    case WORLD_environment_variable:
        add_asked_variable(contents, call);
        break;
    case WORLD_open:
        set_source(descriptors, call->result, opened_file(contents, call));
        break;
    case WORLD_close:
        set_source(descriptors, subject, NULL);
        break;
    case WORLD_duplicate:
        set_source(descriptors, call->result, source_at(descriptors, subject));
        break;
    case WORLD_duplicate_onto:
        set_source(descriptors, argument(call, 1), source_at(descriptors, subject));
        break;
    case WORLD_map:
        set_source(contents->mappings, call->result, source_at(descriptors, subject));
        break;
    case WORLD_process_spawn:
        add_child(contents, call);
        break;
    case WORLD_socket_create:
    case WORLD_socket_accept:
        set_source(descriptors, call->result, other(contents, "network"));
        break;
    case WORLD_read:
    case WORLD_read_at:
    case WORLD_list:
    case WORLD_attribute_get:
    case WORLD_socket_receive:
        add_bytes(contents, source_at(descriptors, subject), call->output.len);
        break;
    case WORLD_map_read:
        add_bytes(contents, source_at(contents->mappings, subject), call->output.len);
        break;
    case WORLD_map_refresh:
    case WORLD_map_exchange:
        add_bytes(contents,
                  (int64_t)subject == WORLD_NATIVE_MEMORY ? other(contents, "native_code")
                                                          : source_at(contents->mappings, subject),
                  call->output.len);
        break;
    case WORLD_boot_class:
        add_bytes(contents, other(contents, "jdk_classes"), call->output.len);
        break;
    case WORLD_boot_appended:
        add_bytes(contents, other(contents, "boot_class_path"), call->output.len);
        break;
    case WORLD_jni_call:
    case WORLD_foreign_call:
    case WORLD_jni_answer:
    case WORLD_jni_await:
    case WORLD_memory_read:
        add_bytes(contents, other(contents, "native_code"), call->output.len);
        break;
    default:
        break;
    }
}

static void read_log(struct contents *contents, struct store *store, const struct recording *recording)
{
    struct stored_chunks chunks = store_chunks(store, recording);
    struct event_reader reader = {.source = &chunks.source, .with_blobs = true};
    struct problem problem;
    bool sound;
    LOCAL_BUFFER(blob);
    while ((sound = event_reader_next(&reader, &problem)) && reader.event) {
        if (reader.event->kind_case != EVENT__KIND_WORLD || reader.event->world->result < 0)
            continue;
        WorldEvent call = *reader.event->world;
        if (call.has_blob && !(sound = chunk_read_blob(&reader.chunk, call.blob, &blob, &problem)))
            break;
        if (call.has_blob)
            call.output = (ProtobufCBinaryData){blob.length, blob.data};
        add_call(contents, &call);
    }
    if (!sound)
        fail("recording \"%s\" is damaged: %s", recording->summary->name, problem.text);
    event_reader_free(&reader);
}

json_t *contents_json(struct store *store, const struct recording *recording)
{
    struct contents contents = {json_object(), json_object(), json_object(), json_object(), json_object(), false};
    for (size_t i = 0; i < sizeof other_sources / sizeof *other_sources; i++)
        json_object_set_new(contents.others, other_sources[i].name, json_pack("{si}", "bytes", 0));
    set_source(contents.descriptors, 0, other(&contents, "standard_input"));
    read_log(&contents, store, recording);

    json_t *arguments = json_array(), *variables = json_array(), *files = json_array(), *others = json_object(), *value;
    const char *name;
    for (size_t i = 0; i < recording->launch->n_arguments; i++)
        json_array_append_new(arguments, printable_json(recording->launch->arguments[i]));
    json_object_foreach(contents.variables, name, value)
    {
        json_array_append(variables, value);
    }
    json_object_foreach(contents.files, name, value)
    {
        if (bytes_of(value))
            json_array_append(files, value);
    }
    json_object_foreach(contents.others, name, value)
    {
        json_object_set_new(others, name, json_integer(bytes_of(value)));
    }
    json_t *tables[] = {contents.variables, contents.files, contents.others, contents.descriptors, contents.mappings};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        json_decref(tables[i]);
    return json_pack("{so sb so so so}", "arguments", arguments, "whole_environment", contents.has_whole_environment,
                     "variables", variables, "files", files, "other_bytes", others);
}

static void print_texts(const char *heading, const json_t *texts)
{
    printf("\n%s:%s\n", heading, json_array_size(texts) ? "" : " none");
    for (size_t i = 0; i < json_array_size(texts); i++) {
        fputs("  ", stdout);
        printable_print(stdout, json_string_value(json_array_get(texts, i)));
        putchar('\n');
    }
}

static void print_source(int64_t bytes, const char *name)
{
    printf("%14" PRId64 "  ", bytes);
    printable_print(stdout, name);
    putchar('\n');
}

void contents_print(const json_t *contents)
{
    print_texts("Arguments", json_object_get(contents, "arguments"));
    bool is_whole = json_is_true(json_object_get(contents, "whole_environment"));
    print_texts(is_whole ? "Variables (the whole environment)" : "Variables", json_object_get(contents, "variables"));

    const json_t *files = json_object_get(contents, "files");
    printf("\nBytes read from files and folders:%s\n", json_array_size(files) ? "" : " none");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        print_source(bytes_of(file), json_string_value(json_object_get(file, "path")));
    }
    puts("\nBytes from elsewhere:");
    for (size_t i = 0; i < sizeof other_sources / sizeof *other_sources; i++) {
        const json_t *bytes = json_object_get(json_object_get(contents, "other_bytes"), other_sources[i].name);
        if (json_integer_value(bytes))
            print_source(json_integer_value(bytes), other_sources[i].label);
    }
}
