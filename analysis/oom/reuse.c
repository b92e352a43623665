/* Marks old objects as they are read. */
#include "analysis/oom/reuse.h"

#include "analysis/heap/jdk_fields.h"
#include "analysis/oom/own_code.h"
#include "replay/log/events.h"
#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/objects.h"

#include <string.h>

enum reader { READER_UNKNOWN, READER_UPKEEP, READER_LIBRARY, READER_OWN };

static bool is_upkeep(const struct method *method, bool is_own)
{
    static const char *const comparing[] = {"equals", "hashCode", "compare", "compareTo"};
    static const char *const moving[] = {"resize", "rehash",  "transfer", "grow",     "expand",     "sift",
                                         "fixUp",  "fixDown", "indexOf",  "contains", "addIfAbsent"};
    for (size_t i = 0; i < sizeof comparing / sizeof *comparing; i++)
        if (strcmp(method->name->text, comparing[i]) == 0)
            return true;
    for (size_t i = 0; !is_own && i < sizeof moving / sizeof *moving; i++)
        if (strncmp(method->name->text, moving[i], strlen(moving[i])) == 0)
            return true;
    return false;
}

static enum reader reader_of(struct reuse *reuse, struct method *method)
{
    enum reader reader = key_map_get(&reuse->readers, (uintptr_t)method);
    if (reader)
        return reader;
    bool is_own = own_code_has(class_external_name(method->holder));
    reader = is_upkeep(method, is_own) ? READER_UPKEEP : is_own ? READER_OWN : READER_LIBRARY;
    *key_map_at(&reuse->readers, (uintptr_t)method) = reader;
    return reader;
}

bool reuse_wants(struct reuse *reuse, struct method *method, uint32_t offset, const struct field *field)
{
    enum reader reader = reader_of(reuse, method);
    if (reader == READER_UPKEEP || (field && field->access & ACC_STATIC))
        return false;
    bool loads_content =
        field ? descriptor_is_reference(field->descriptor->text[0]) && strcmp(field->name->text, JDK_ENTRY_KEY) != 0
              : method->info->code[offset] == BC_aaload;
    return reader == READER_OWN || (loads_content && !reuse->ignores_library);
}

static void mark(struct reuse *reuse, jref object)
{
    uint32_t number = object ? object_at(object)->number : UINT32_MAX;
    if (number < reuse->old_count)
        reuse->marks.data[number / 8] |= 1U << number % 8;
}

static void on_approaching(struct observer *observer, const struct probe_point *point)
{
    struct reuse *self = OWNER(observer, struct reuse, observer);
    if (point->kind != PROBE_READ || !self->old_count)
        return;
    enum reader reader = reader_of(self, point->method);
    if (reader != READER_UPKEEP && point->access.type == 'L')
        mark(self, object_peek_ref(point->access.holder, point->access.offset));
    if (reader == READER_OWN)
        mark(self, point->access.holder);
}

/* Another method may take the address of one that is gone. */
static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    if (event->kind == CLASS_EVENT_UNLOAD)
        key_map_free(&OWNER(observer, struct reuse, observer)->readers);
}

void reuse_create(struct reuse *reuse, struct observer *rest)
{
    *reuse =
        (struct reuse){.observer = {.approaching = on_approaching, .class_changed = on_class_changed, .next = rest}};
}

void reuse_clear(struct reuse *reuse)
{
    buffer_free(&reuse->marks);
    key_map_free(&reuse->readers);
    reuse->old_count = 0;
}

void reuse_age(struct reuse *reuse, uint64_t count)
{
    /* Numbers that have begun again tell no age. */
    reuse->old_count = heap_allocation_count() < UINT32_MAX ? count : 0;
    size_t bytes = reuse->old_count / 8 + 1, more = bytes > reuse->marks.length ? bytes - reuse->marks.length : 0;
    memset(buffer_extend(&reuse->marks, more), 0, more);
}
