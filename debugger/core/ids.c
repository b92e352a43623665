/* Finds what a number stands for. Addresses are remembered until objects may have moved, and then searched for anew. */
#include "debugger/core/ids.h"

#include "base/buffer_items.h"
#include "base/problem.h"
#include "debugger/core/frames.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/library.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/thread_view.h"
#include "vm/inspect/virtual_scheduler.h"
#include "vm/machine.h"

#include <string.h>

enum { REMEMBERED = 1 << 18 };

struct address {
    uint32_t id;
    jref object;
    uint64_t era;
    uint32_t shape;
};

struct object_search {
    struct buffer queue; /* of jref */
    uint64_t *seen;      /* a bit for each reference */
};

static struct address addresses[REMEMBERED];
static uint64_t era = 1;

void ids_forget_addresses(void)
{
    era++;
}

uint32_t ids_shape(jref object)
{
    const struct class *class = class_of(object);
    return class->name->hash + (class_is_array(class) ? (uint32_t)array_length(object) : 0);
}

uint32_t ids_object_id(jref object)
{
    if (!object)
        return 0;
    uint32_t id = object_at(object)->number;
    addresses[id % REMEMBERED] = (struct address){id, object, era, ids_shape(object)};
    return id;
}

static jref remembered(uint32_t id)
{
    const struct address *address = &addresses[id % REMEMBERED];
    return address->id == id && address->era == era ? address->object : 0;
}

static void enqueue(jref *slot, void *context)
{
    struct object_search *search = context;
    jref object = *slot;
    if (!object || search->seen[object / 64] >> object % 64 & 1)
        return;
    search->seen[object / 64] |= 1UL << object % 64;
    BUFFER_PUSH(&search->queue, jref, object);
}

void ids_visit_heap(bool (*visit)(jref object, void *context), void *context)
{
    /* Only the pages that are touched cost anything. */
    struct object_search search = {.seen = problem_require_memory(calloc((UINT32_MAX + 1UL) / 64, sizeof(uint64_t)))};
    roots_visit(enqueue, &search);
    for (size_t i = 0; i < BUFFER_COUNT(&search.queue, jref); i++) {
        jref object = BUFFER_ITEMS(&search.queue, jref)[i];
        if (!visit(object, context))
            break;
        heap_visit_slots(object, enqueue, &search);
    }
    buffer_free(&search.queue);
    free(search.seen);
}

/* A debugger that asks for one old object will ask for the others too. */
static bool refresh_until(jref object, void *wanted)
{
    uint32_t id = object_at(object)->number;
    const struct address *known = &addresses[id % REMEMBERED];
    if (known->id == id && heap_allocation_count() > UINT32_MAX && known->shape != ids_shape(object))
        return true;
    if (id == *(uint32_t *)wanted || known->id == id)
        ids_object_id(object);
    return id != *(uint32_t *)wanted;
}

jref ids_object(uint32_t id)
{
    if (id && !remembered(id))
        for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
            ids_object_id(thread->object);
    if (id && !remembered(id))
        ids_visit_heap(refresh_until, &id);
    return id ? remembered(id) : 0;
}

const struct thread *ids_thread_of(jref object)
{
    static struct buffer memory;
    memory.length = 0;
    return thread_view_in(buffer_extend(&memory, thread_view_bytes(object)), object);
}

static bool is_other_thread(jref object, void *context)
{
    struct address *wanted = context;
    if (java_thread_is_virtual(object) && java_thread_link(object) == wanted->id)
        wanted->object = object;
    return !wanted->object;
}

const struct thread *ids_thread(uint32_t id)
{
    static struct address last;
    static uint64_t last_tick;
    const struct thread *known = id ? thread_by_id(id) : NULL;
    if (known ? !thread_is_unmounted(known) : !id || !virtual_scheduler_exists())
        return known;
    if (known)
        return ids_thread_of(known->object);
    if (last.id != id || last.era != era || last_tick != machine_tick()) {
        last = (struct address){id, 0, .era = era};
        last_tick = machine_tick();
        ids_visit_heap(is_other_thread, &last);
    }
    return ids_thread_of(last.object);
}

bool ids_next_class(struct class_walk *walk)
{
    if (!walk->class)
        walk->unit = class_unit_first();
    while (walk->unit && walk->index == walk->unit->classes.count) {
        walk->unit = walk->unit->next;
        walk->index = 0;
    }
    if (!walk->unit)
        return false;
    walk->class = walk->unit->classes.items[walk->index++];
    return walk->class->mirror || ids_next_class(walk);
}

struct class *ids_class(uint32_t id)
{
    jref mirror = remembered(id);
    if (mirror)
        return class_of(mirror)->kind == CLASS_MIRROR ? mirror_class(mirror) : NULL;
    for (struct class_walk walk = {0}; ids_next_class(&walk);)
        if (ids_object_id(walk.class->mirror) == id)
            return walk.class;
    return NULL;
}

struct method *ids_method(uint64_t id)
{
    struct class *class = id >> 48 ? NULL : ids_class((uint32_t)(id >> 16));
    return class && (uint16_t)id < class->method_count ? &class->methods[(uint16_t)id] : NULL;
}

struct field *ids_field(uint64_t id)
{
    struct class *class = id >> 48 ? NULL : ids_class((uint32_t)(id >> 16));
    return class && (uint16_t)id < class->field_count ? &class->fields[(uint16_t)id] : NULL;
}

bool ids_match_class(const char *name, const char *given)
{
    size_t length = strlen(name), suffix = strlen(given);
    if (suffix > length || (suffix < length && !strchr(".$", name[length - suffix - 1])))
        return false;
    for (name += length - suffix; *given; name++, given++)
        if (*name != *given && !(*name == '$' && *given == '.'))
            return false;
    return true;
}

static size_t shared_length(const char *first, const char *second)
{
    size_t length = 0;
    while (first[length] && first[length] == second[length])
        length++;
    return length;
}

/* The user's classes come before the JDK's, and among those java.lang and java.util before the others. */
static size_t likelihood(struct class *class, const struct class *near, const char *given)
{
    enum { USERS = 1 << 20, EXACT = 1 << 21 };
    const char *name = class->name->text;
    if (strlen(given) == class->name->length)
        return EXACT + (near && near->loader == class->loader);
    if (!frames_is_library(class))
        return USERS + (near ? shared_length(name, near->name->text) : 0);
    bool is_common = strncmp(name, "java/lang/", 10) == 0 || strncmp(name, "java/util/", 10) == 0;
    return (is_common ? USERS : USERS / 2) - class->name->length;
}

struct class *ids_likeliest_class(const struct class *near, const char *name)
{
    struct class *best = NULL;
    for (struct class_walk walk = {0}; ids_next_class(&walk);)
        if (walk.class->file && ids_match_class(class_external_name(walk.class), name) &&
            (!best || likelihood(walk.class, near, name) > likelihood(best, near, name)))
            best = walk.class;
    return best;
}
