/* Reads the machine as it stands, and keeps nothing. */
#include "analysis/hunt/story_words.h"

#include "analysis/hunt/obstacles.h"
#include "analysis/hunt/verdict.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_view.h"
#include "vm/inspect/virtual_scheduler.h"

#include <inttypes.h>
#include <string.h>

void story_describe_lock(struct text *text, jref lock)
{
    struct class *mirrored = class_of(lock)->kind == CLASS_MIRROR ? mirror_class(lock) : NULL;
    text_printf(text, mirrored ? "the class %s" : "a %s", class_external_name(mirrored ?: class_of(lock)));
}

static void describe_wait(struct text *text, const struct thread *thread)
{
    jref lock = deadlock_awaited_lock(thread);
    LOCAL_THREAD_VIEW(view);
    const struct thread *obstacle = thread_view_of(&view, deadlock_obstacle(thread));
    jref joined = obstacles_joined_by(thread);
    if (thread->state == THREAD_UNMOUNTED) {
        text_printf(text, "waits for a carrier");
    } else if (thread->awaited_class) {
        text_printf(text, "waits for the initialisation of %s", class_external_name(thread->awaited_class));
    } else if (joined) {
        LOCAL_THREAD_VIEW(other);
        text_printf(text, "joins ");
        verdict_describe_thread(text, thread_view_of(&other, joined));
    } else if (lock) {
        text_printf(text, thread->state == THREAD_BLOCKED ? "waits to lock " : "waits on ");
        story_describe_lock(text, lock);
    } else {
        text_printf(text, thread->state == THREAD_SLEEPING   ? "sleeps"
                          : thread->state == THREAD_RUNNABLE ? "is still running"
                                                             : "waits");
    }
    if (obstacle) {
        text_printf(text, thread->awaited_class ? ", begun by \"" : ", held by \"");
        stack_describe_thread_name(text, obstacle);
        text_printf(text, "\"");
    }
    if (thread->carrier && thread->state != THREAD_RUNNABLE) {
        text_printf(text, ", and pins its carrier \"");
        stack_describe_thread_name(text, thread->carrier);
        text_printf(text, "\"");
    }
}

bool story_describe_obstacle(struct text *text, const struct thread *thread)
{
    LOCAL_BUFFER(obstacles);
    LOCAL_THREAD_ROLL(roll);
    obstacles_of(thread, &roll, &obstacles);
    const struct obstacle *first = BUFFER_ITEMS(&obstacles, const struct obstacle);
    if (!obstacles.length || first->kind == OBSTACLE_OWNER || first->kind == OBSTACLE_JOINED) {
        describe_wait(text, thread);
        return obstacles.length || deadlock_obstacle(thread);
    }
    text_printf(text, "%s ", obstacle_words(first->kind));
    LOCAL_THREAD_VIEW(view);
    verdict_describe_thread(text, thread_view_of(&view, first->thread));
    size_t others = BUFFER_COUNT(&obstacles, struct obstacle) - 1;
    if (others)
        text_printf(text, " and %zu more", others);
    return true;
}

const struct field *story_field_of(const struct access *access)
{
    return access->field || class_is_array(class_of(access->holder)) ? access->field
                                                                     : layout_field_at(access->holder, access->offset);
}

void story_describe_location(struct text *text, const struct access *access)
{
    const struct field *field = story_field_of(access);
    if (!field)
        text_printf(text, class_is_array(class_of(access->holder)) ? "an element of " : "a ");
    origin_describe_location(text, access->holder, field);
}

void story_describe_access(struct text *text, const struct access *access)
{
    text_printf(text, access->write ? "writes " : "reads ");
    story_describe_location(text, access);
}

/* Unsafe does not report what it writes. */
void story_describe_value(struct text *text, const struct access *access)
{
    if (!access->field)
        return;
    union value value = access->write ? access->value : object_peek(access->holder, access->offset, access->type);
    if (access->type == 'Z')
        text_printf(text, " = %s", value.i ? "true" : "false");
    else if (access->type == 'J')
        text_printf(text, " = %" PRId64, value.j);
    else if (strchr("BSI", access->type))
        text_printf(text, " = %d", value.i);
    else if (access->type == 'L' && !value.ref)
        text_printf(text, " = null");
}

void story_describe_intent(struct text *text, const struct probe_point *point)
{
    if (point->kind == PROBE_LOCK) {
        text_printf(text, " before it locks ");
        story_describe_lock(text, point->object);
    } else if (point->access.holder) {
        /* What a VarHandle reads on its way is nothing of the program's. */
        if (origin_is_conduit(point->method))
            return;
        text_printf(text, " before it ");
        story_describe_access(text, &point->access);
    } else if (virtual_scheduler_step(point->method, point->callee)) {
        text_printf(text, " before it calls %s", point->method->name->text);
    } else if (point->callee) {
        text_printf(text, " before it calls %s.%s", class_external_name(point->callee->holder),
                    point->callee->name->text);
    }
}
