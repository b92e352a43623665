/* Sorts packages by where their classes came from. */
#include "analysis/oom/own_code.h"

#include "analysis/heap/jdk_fields.h"
#include "analysis/heap/names.h"
#include "base/key_map.h"
#include "replay/log/events.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"

#include <string.h>
#include <xxhash.h>

static struct {
    const char *chosen;
    struct key_map folder_packages; /* by the hash of the name */
    char *main_domain;              /* com.example; NULL until there is a main class */
    bool is_main_in_folder;
} own;

void own_code_choose(const char *prefixes)
{
    own.chosen = prefixes;
}

static size_t package_length(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    return dot ? (size_t)(dot - class_name) : 0;
}

static bool is_within(const char *name, const char *prefix, size_t length)
{
    return length && strncmp(name, prefix, length) == 0 && (!name[length] || strchr(".$", name[length]));
}

/* The first two words of the package, or three where two name a host of many projects. */
static char *domain_of(const char *class_name)
{
    static const char *const hosts[] = {"org.apache", "org.eclipse", "com.github", "io.github", "com.google"};
    size_t words = 2, length = 0;
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++)
        words += is_within(class_name, hosts[i], strlen(hosts[i]));
    while (length < package_length(class_name) && (class_name[length] != '.' || --words))
        length++;
    return names_format("%.*s", (int)length, class_name);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

void own_code_note_class(const char *name, const char *source)
{
    if (!strstr(source, ":/") || strncmp(source, "jrt:", 4) == 0 || names_is_library(name))
        return;
    /* A folder may lie in an archive, as BOOT-INF/classes does; but so may a jar. */
    bool is_folder = (ends_with(source, "/") && !ends_with(source, ".jar!/")) || ends_with(source, ".java");
    if (is_folder)
        *key_map_at(&own.folder_packages, XXH3_64bits(name, package_length(name))) = 1;
    if (!own.main_domain) {
        own.main_domain = domain_of(name);
        own.is_main_in_folder = is_folder;
    }
}

static jref peek_field(jref object, const struct symbol *name)
{
    const struct field *field = NULL;
    for (const struct class *class = object ? class_of(object) : NULL; class && !field; class = class->super)
        field = class_declared_field(class, name);
    return field && field->descriptor->text[0] == 'L' ? object_peek_ref(object, field->offset) : 0;
}

static void note_loaded_class(struct class *class)
{
    jref domain = class->mirror ? object_peek_ref(class->mirror, LIBRARY_FIELD(class_protection_domain)) : 0;
    jref location = peek_field(peek_field(domain, SYMBOL(JDK_DOMAIN_SOURCE)), SYMBOL(JDK_SOURCE_LOCATION));
    if (!location || class_is_array(class) || class_of(location)->name != SYMBOL("java/lang/String"))
        return;
    LOCAL_TEXT(source);
    own_code_note_class(class_external_name(class), string_to_utf8(location, &source));
}

void own_code_note_loaded_classes(void)
{
    char *later_domain = own.main_domain;
    own.main_domain = NULL;
    for (const struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; !unit->is_hidden && i < unit->classes.count; i++)
            note_loaded_class(unit->classes.items[i]);
    if (own.main_domain)
        free(later_domain);
    else
        own.main_domain = later_domain;
}

static bool is_chosen(const char *class_name)
{
    for (const char *next = own.chosen; *(next += strspn(next, ", "));) {
        size_t whole = strcspn(next, ", "), length = whole;
        while (length && strchr(".*", next[length - 1]))
            length--;
        if (is_within(class_name, next, length))
            return true;
        next += whole;
    }
    return false;
}

bool own_code_has(const char *class_name)
{
    if (own.chosen)
        return is_chosen(class_name) && !strpbrk(class_name, "[/");
    if (names_is_library(class_name))
        return false;
    size_t length = package_length(class_name);
    if (!own.main_domain || !length || key_map_get(&own.folder_packages, XXH3_64bits(class_name, length)))
        return true;
    /* A jar's main class that goes on to load classes from a folder is a container's. */
    return (own.is_main_in_folder || !own.folder_packages.count) &&
           is_within(class_name, own.main_domain, strlen(own.main_domain));
}

bool own_code_has_frame(const char *frame)
{
    char *name = names_format("%.*s", (int)strcspn(frame, "( "), frame);
    name[package_length(name)] = '\0';
    bool is_own = *name && own_code_has(name);
    free(name);
    return is_own;
}

json_t *own_code_first_frame(const json_t *frames)
{
    for (size_t i = 0; i < json_array_size(frames); i++)
        if (own_code_has_frame(json_string_value(json_array_get(frames, i))))
            return json_array_get(frames, i);
    return NULL;
}
