/* Keeps each class's source by the class's name, which holds in every trial. */
#include "analysis/hunt/user_code.h"

#include "analysis/hunt/points.h"
#include "analysis/origin.h"
#include "base/key_map.h"

#include <string.h>
#include <xxhash.h>

enum { ANY_DIRECTORY = 1 };

static struct {
    struct key_map sources;
    uint64_t subjects_source;
} own;

void user_code_note_load(const struct class_event *event)
{
    size_t length = event->source ? strlen(event->source) : 0;
    if (length && points_is_subject(event->class))
        *key_map_at(&own.sources, origin_class_key(event->class)) =
            event->source[length - 1] == '/' ? ANY_DIRECTORY : XXH3_64bits(event->source, length);
}

void user_code_note_subject(const struct class *class)
{
    own.subjects_source = key_map_get(&own.sources, origin_class_key(class));
}

bool user_code_has(const struct class *class)
{
    uint64_t source = key_map_get(&own.sources, origin_class_key(class));
    return source && (source == ANY_DIRECTORY || source == own.subjects_source);
}
