/* Gathers the class events of a recording. */
#include "debugger/core/recorded_classes.h"

#include "base/buffer_items.h"
#include "debugger/core/ids.h"

#include <string.h>

static struct chunk_source *unread;
static struct buffer names;

void recorded_classes_begin(struct chunk_source *source)
{
    unread = source;
}

static void read_events(void)
{
    struct event_reader reader = {.source = unread};
    struct problem ignored; /* the replay will meet it too */
    while (event_reader_next(&reader, &ignored) && reader.event)
        if (reader.event->kind_case == EVENT__KIND_CLASS && reader.event->class_->event == CLASS_EVENT__CHANGE__load)
            BUFFER_PUSH(&names, char *, problem_require_memory(strdup(reader.event->class_->class_)));
    event_reader_free(&reader);
    unread = NULL;
}

const char *recorded_classes_name(size_t index)
{
    if (unread)
        read_events();
    return index < BUFFER_COUNT(&names, char *) ? BUFFER_ITEMS(&names, char *)[index] : NULL;
}

bool recorded_classes_has(const char *given)
{
    for (size_t i = 0; recorded_classes_name(i); i++)
        if (ids_match_class(recorded_classes_name(i), given))
            return true;
    return false;
}

bool recorded_classes_has_unloaded(bool (*fits)(const char *name, const void *context), const void *context)
{
    const char *name;
    for (size_t i = 0; (name = recorded_classes_name(i)); i++) {
        if (strstr(name, "$$Lambda") || !fits(name, context))
            continue;
        struct class *loaded = ids_likeliest_class(NULL, name);
        if (!loaded || strcmp(class_external_name(loaded), name) != 0)
            return true;
    }
    return false;
}
